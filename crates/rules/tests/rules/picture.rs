//! Boards drawn as text and as SVG.

use tianyuan_rules::{Preset, svg};

use crate::diagram::{count, diagram, position};

const BOARD: &str = "
    . . X O .
    O . X O .
    . . X O .";

/// The attribute's value in each element of a class.
fn attribute(picture: &str, class: &str, name: &str) -> Vec<usize> {
    let (class, name) = (format!(r#"class="{class}""#), format!(r#" {name}=""#));
    let elements = picture.split('<').filter(|element| element.contains(&class));
    let values = elements.map(|element| element.split_once(&name).unwrap().1);
    values.map(|value| value.split_once('"').unwrap().0.parse().unwrap()).collect()
}

#[test]
fn a_board_prints_with_its_coordinates() {
    assert_eq!(position("X . . / . . O").to_string(), "   A B C\n 2 X . .\n 1 . . O");
}

#[test]
fn a_count_prints_dead_stones_and_territory_in_small_letters() {
    let drawn = count(&diagram(Preset::Chinese, BOARD), "A2").diagram(&position(BOARD));
    assert_eq!(drawn, "   A B C D E\n 3 b b X O w\n 2 o b X O w\n 1 b b X O w");
}

#[test]
fn a_picture_is_one_svg_element_with_a_circle_for_each_stone() {
    let picture = svg(&position(BOARD), None);
    assert!(picture.starts_with(r#"<svg xmlns="http://www.w3.org/2000/svg""#));
    assert!(picture.trim_end().ends_with("</svg>"));
    let closed = picture.matches("/>").count() + 2 * picture.matches("</").count();
    assert_eq!(picture.matches('<').count(), closed);
    assert_eq!(attribute(&picture, "stone", "cx").len(), 7);
    assert!(!picture.contains("territory") && !picture.contains("dead"));
}

#[test]
fn a_picture_is_the_same_way_up_as_the_diagram() {
    let picture = svg(&position("X . . / . . O"), None);
    let (across, down) = (attribute(&picture, "stone", "cx"), attribute(&picture, "stone", "cy"));
    assert!(across[0] < across[1] && down[0] < down[1], "{picture}");
}

#[test]
fn a_picture_of_a_count_marks_dead_stones_territory_and_the_result() {
    let picture = svg(&position(BOARD), Some(&count(&diagram(Preset::Chinese, BOARD), "A2")));
    assert_eq!(attribute(&picture, "stone", "cx").len(), 6);
    assert_eq!(attribute(&picture, "dead", "cx").len(), 1);
    assert_eq!(attribute(&picture, "territory", "x").len(), 9);
    assert!(picture.contains("W+4.5"));
}

#[test]
fn ownership_is_drawn_larger_where_it_is_surer_and_not_on_the_owners_stones() {
    let position = "X .\nO .".parse().unwrap();
    let picture = tianyuan_rules::svg_with_ownership(&position, &[1.0, -0.5, 1.0, 0.0]);
    let squares: Vec<_> = picture.lines().filter(|line| line.contains("ownership")).collect();
    assert_eq!(squares.len(), 2);
    assert!(squares[0].contains(r##"width="8" height="8" fill="#fafafa""##), "{squares:?}");
    assert!(squares[1].contains(r##"width="16" height="16" fill="#111""##), "{squares:?}");
}
