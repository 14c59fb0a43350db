//! Some lines on one pair of axes, as SVG.

use plotters::prelude::*;

/// Okabe and Ito's, which colour-blind readers can tell apart.
const COLORS: [[u8; 3]; 7] = [
    [0x00, 0x72, 0xb2],
    [0xd5, 0x5e, 0x00],
    [0x00, 0x9e, 0x73],
    [0xcc, 0x79, 0xa7],
    [0xe6, 0x9f, 0x00],
    [0x56, 0xb4, 0xe9],
    [0x00, 0x00, 0x00],
];

/// The red, green and blue of the colour with this number.
pub fn color(number: usize) -> [u8; 3] {
    COLORS[number % COLORS.len()]
}

pub struct Line {
    pub color: usize,
    /// Each is its place, its value, and the margin to shade on either side of it.
    pub points: Vec<[f64; 3]>,
}

impl Line {
    fn edge(&self, side: f64) -> impl DoubleEndedIterator<Item = (f64, f64)> {
        let drawable = self.points.iter().filter(|point| point.iter().all(|it| it.abs() < 1e12));
        drawable.map(move |&[x, y, margin]| (x, y + side * margin))
    }
}

pub fn svg(lines: &[Line]) -> anyhow::Result<String> {
    let edge = |side| lines.iter().flat_map(move |line| line.edge(side));
    let end = edge(0.0).map(|(x, _)| x).fold(0.01, f64::max);
    let low = edge(-1.0).map(|(_, y)| y).reduce(f64::min).unwrap_or(0.0);
    let high = edge(1.0).map(|(_, y)| y).reduce(f64::max).unwrap_or(1.0);
    let room = 0.05 * (high - low).max(0.01 * high.abs()).max(1e-4);

    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (300, 190)).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin(8)
            .x_label_area_size(18)
            .y_label_area_size(44)
            .build_cartesian_2d(0.0..end, low - room..high + room)?;
        let label = |number: &f64| ((number * 1e5).round() / 1e5 + 0.0).to_string();
        chart
            .configure_mesh()
            .x_labels(5)
            .y_labels(6)
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .x_label_formatter(&label)
            .y_label_formatter(&label)
            .label_style(("sans-serif", 13))
            .draw()?;
        for line in lines {
            let [red, green, blue] = color(line.color);
            let color = RGBColor(red, green, blue);
            if line.points.iter().any(|point| point[2] > 0.0) {
                let band: Vec<_> = line.edge(1.0).chain(line.edge(-1.0).rev()).collect();
                chart.draw_series([Polygon::new(band, color.mix(0.15))])?;
            }
            chart.draw_series(LineSeries::new(line.edge(0.0), color.stroke_width(2)))?;
            let last = line.edge(0.0).next_back();
            chart.draw_series(last.map(|last| Circle::new(last, 3, color.filled())))?;
        }
        area.present()?;
    }
    Ok(svg)
}
