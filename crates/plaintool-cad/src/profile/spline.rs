//! The cubic spline through a list of points, parametrised by the distances between them.

use glam::DVec2;

/// A natural cubic spline, or a periodic one if it ends where it starts.
#[derive(Debug, Clone)]
pub struct Spline {
    points: Vec<DVec2>,
    /// The parameter's increase over each span.
    steps: Vec<f64>,
    /// The second derivative at each point.
    bends: Vec<DVec2>,
}

impl Spline {
    /// The spline through at least two points, of which no two in a row are equal.
    pub(super) fn through(points: &[DVec2]) -> Self {
        let steps: Vec<_> = points
            .windows(2)
            .map(|pair| pair[0].distance(pair[1]))
            .collect();
        let spans = steps.len();
        let closed = points[0] == points[spans];
        let slope = |span: usize| (points[span + 1] - points[span]) / steps[span];
        // Each equation's diagonal is twice the rest of its row, so every sweep halves the error,
        // and the periodic system needs no solver of its own.
        let mut bends = vec![DVec2::ZERO; spans + 1];
        for _ in 0..64 {
            for next in usize::from(!closed)..spans {
                let last = (next + spans - 1) % spans;
                let known = bends[last] * steps[last] + bends[next + 1] * steps[next];
                bends[next] = ((slope(next) - slope(last)) * 6.0 - known)
                    / (2.0 * (steps[last] + steps[next]));
                bends[spans] = bends[0];
            }
        }
        Self {
            points: points.to_vec(),
            steps,
            bends,
        }
    }

    pub(super) fn spans(&self) -> usize {
        self.steps.len()
    }

    pub(super) fn reversed(&self) -> Self {
        let mut reversed = self.clone();
        reversed.points.reverse();
        reversed.steps.reverse();
        reversed.bends.reverse();
        reversed
    }

    /// The position and first derivative at the fraction `u` of a span.
    fn within(&self, span: usize, u: f64) -> (DVec2, DVec2) {
        let v = 1.0 - u;
        let step = self.steps[span];
        let (from, to) = (self.points[span], self.points[span + 1]);
        let (a, b) = (
            self.bends[span] * step / 6.0,
            self.bends[span + 1] * step / 6.0,
        );
        (
            from * v + to * u + (a * (v.powi(3) - v) + b * (u.powi(3) - u)) * step,
            (to - from) / step - a * (3.0 * v * v - 1.0) + b * (3.0 * u * u - 1.0),
        )
    }

    /// As [`within`](Self::within), `position` spans from the start.
    fn along(&self, position: f64) -> (DVec2, DVec2) {
        let span = (position as usize).min(self.spans() - 1);
        self.within(span, position - span as f64)
    }

    pub(super) fn at(&self, t: f64) -> DVec2 {
        self.along(t * self.spans() as f64).0
    }

    pub(super) fn velocity(&self, t: f64) -> DVec2 {
        self.along(t * self.spans() as f64).1
    }

    /// The knots of the same curve as a clamped B-spline, each given once.
    pub fn knots(&self) -> Vec<f64> {
        let sums = self.steps.iter().scan(0.0, |sum, step| {
            *sum += step;
            Some(*sum)
        });
        [0.0].into_iter().chain(sums).collect()
    }

    /// The control points of that B-spline: the curve's blossom at each three knots in a row.
    pub fn poles(&self) -> Vec<DVec2> {
        let spans = self.spans();
        let inner = (0..=spans).map(|knot| {
            let before = knot.checked_sub(1).map_or(0.0, |span| self.steps[span]);
            let after = self.steps.get(knot).copied().unwrap_or(0.0);
            self.points[knot] + self.along(knot as f64).1 * (after - before) / 3.0
                - self.bends[knot] * before * after / 6.0
        });
        [self.points[0]]
            .into_iter()
            .chain(inner)
            .chain([self.points[spans]])
            .collect()
    }
}
