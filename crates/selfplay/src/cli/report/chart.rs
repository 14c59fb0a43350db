//! One curve as SVG.

use plotters::prelude::*;

const LINE: RGBColor = RGBColor(0x1f, 0x5f, 0xa8);

/// Each point is its time in seconds, its value, and the margin to shade on either side of it.
pub fn svg(points: impl Iterator<Item = (f64, f32, f32)>) -> anyhow::Result<String> {
    let points: Vec<[f64; 3]> = points
        .map(|(seconds, value, margin)| [seconds / 60.0, value.into(), margin.into()])
        .filter(|point| point.iter().all(|number| number.abs() < 1e12))
        .collect();
    let edge = |side: f64| points.iter().map(move |&[x, y, margin]| (x, y + side * margin));
    let end = points.iter().map(|point| point[0]).fold(0.01, f64::max);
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
            .x_labels(6)
            .y_labels(6)
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .x_label_formatter(&label)
            .y_label_formatter(&label)
            .label_style(("sans-serif", 13))
            .draw()?;
        if points.iter().any(|point| point[2] > 0.0) {
            let band: Vec<_> = edge(1.0).chain(edge(-1.0).rev()).collect();
            chart.draw_series([Polygon::new(band, LINE.mix(0.15))])?;
        }
        chart.draw_series(LineSeries::new(edge(0.0), LINE.stroke_width(2)))?;
        chart.draw_series(edge(0.0).next_back().map(|last| Circle::new(last, 3, LINE.filled())))?;
        area.present()?;
    }
    Ok(svg)
}
