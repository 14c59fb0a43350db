//! Groups, their eye spaces, and which eyes are false.

use super::{Ending, eye_value::eye_value, seal::seals};
use crate::board::Wide;
use crate::{ByColor, Color};

/// Living stones that can reach each other, with the space that only their colour reaches.
pub(crate) struct Group {
    pub color: Color,
    pub points: Wide,
    /// What its eye spaces are worth together.
    pub eyes: usize,
    /// The false eyes on which part of the group hangs.
    pub to_be_filled: Wide,
}

pub(crate) fn groups(ending: &Ending) -> Vec<Group> {
    let grid = ending.grid;
    let seals = ByColor::from_fn(|color| seals(ending, color));
    let roaming = ByColor::from_fn(|color: Color| {
        let enemy = color.opponent();
        grid.flood(ending.living(color), grid.all() - ending.living(enemy) - seals[enemy])
    });
    let reach = ByColor::from_fn(|color| {
        roaming[color] | (grid.touching(roaming[color]) & seals[color.opponent()])
    });
    let held = ByColor::from_fn(|color| reach[color] - reach[color.opponent()]);
    let dame = grid.all() - held[Color::Black] - held[Color::White];

    let mut groups = Vec::new();
    for color in Color::BOTH {
        let living = ending.living(color);
        for range in grid.parts(roaming[color]) {
            let points = range & held[color];
            // Chains that can join on dame are as good as one.
            let links = grid.parts(range & (living | dame)).map(|linked| linked & living);
            let anatomy = Anatomy {
                ending,
                points,
                links: links.filter(|stones| !stones.is_empty()).collect(),
                spaces: grid.parts(points - living).collect(),
            };
            groups.push(anatomy.judge(color));
        }
    }
    groups
}

struct Anatomy<'a> {
    ending: &'a Ending,
    points: Wide,
    links: Vec<Wide>,
    spaces: Vec<Wide>,
}

impl Anatomy<'_> {
    fn judge(&self, color: Color) -> Group {
        // For each false eye: its space, and what each part of the group that it cuts off can reach.
        let mut cuts = Vec::new();
        for &space in &self.spaces {
            for point in space.iter().filter(|&point| self.ending.degree(point, space) <= 1) {
                cuts.extend(self.cut_off_by(point).map(|part| (point, space, part)));
            }
        }
        let false_eyes: Wide = cuts.iter().map(|&(point, ..)| point).collect();

        let (mut eyes, mut with_eyes) = (0, Wide::EMPTY);
        for &space in &self.spaces {
            let value = eye_value(self.ending, color, space, false_eyes);
            eyes += value;
            if value > 0 {
                with_eyes |= space;
            }
        }
        // A part that has an eye of its own will never be put in atari, so it need not connect.
        let eyeless =
            cuts.iter().filter(|&&(_, space, part)| !part.meets(with_eyes - (space & false_eyes)));
        Group {
            color,
            points: self.points,
            eyes,
            to_be_filled: eyeless.map(|&(point, ..)| point).collect(),
        }
    }

    /// The parts beside a point that would not reach all its other sides without it.
    fn cut_off_by(&self, point: usize) -> impl Iterator<Item = Wide> {
        let grid = self.ending.grid;
        let sides = grid.touching(Wide::single(point)) & self.points;
        let rest = self.points - Wide::single(point);
        let beside = self.links.iter().filter(move |link| link.meets(sides));
        beside.filter_map(move |&link| {
            let mut part = link;
            while !sides.is_within(part) {
                let flooded = grid.flood(part, rest);
                let linked = self.links.iter().filter(|link| link.meets(flooded));
                let grown = linked.fold(flooded, |part, &link| part | link);
                if grown == part {
                    return Some(part);
                }
                part = grown;
            }
            None
        })
    }
}
