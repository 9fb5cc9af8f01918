//! The course of one step, as the points that it passes: where it bends, and where two part.

use floodmark_physics::geometry::Vec3;

/// Points that are no more metres apart than this are one in a picture.
const NEAR: f32 = 0.003;

fn is_on(point: Vec3, [from, to]: [Vec3; 2]) -> bool {
    let along = to - from;
    let share = (point - from).dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
    point.distance(from + along * share.clamp(0.0, 1.0)) <= NEAR
}

/// The points between its ends that a straight line would miss.
pub fn bends(course: &[Vec3]) -> Vec<Vec3> {
    let (mut bends, mut last) = (Vec::new(), 0);
    for next in 2..course.len() {
        if !course[last + 1..next].iter().all(|&point| is_on(point, [course[last], course[next]])) {
            last = next - 1;
            bends.push(course[last]);
        }
    }
    bends
}

/// The last point that two courses share, unless they start apart or never part. If they are not
/// `whole`, one is only a line between its ends, and its first heading shows nothing.
pub fn parting(courses: &[Vec<Vec3>; 2], are_whole: bool) -> Option<Vec3> {
    let (start, other) = (*courses[0].first()?, *courses[1].first()?);
    let end_alike = courses[0].last()?.distance(*courses[1].last()?) <= NEAR;
    if start.distance(other) > NEAR || (end_alike && !are_whole) {
        return None;
    }
    let (mut rests, mut at) = (courses.each_ref().map(|course| course.iter().peekable()), start);
    loop {
        let next = rests.each_mut().map(|rest| {
            while rest.next_if(|point| point.distance(at) <= NEAR).is_some() {}
            rest.peek().map(|&&point| point)
        });
        let [Some(one), Some(other)] = next else { return (next != [None; 2]).then_some(at) };
        let [near, far] =
            if at.distance(one) <= at.distance(other) { [one, other] } else { [other, one] };
        if !is_on(near, [at, far]) {
            return (are_whole || at != start).then_some(at);
        }
        at = near;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn course(points: &[[f32; 2]]) -> Vec<Vec3> {
        points.iter().map(|&[x, y]| Vec3::new(x, y, 0.0)).collect()
    }

    #[test]
    fn courses_part_where_one_stops_or_turns() {
        let straight = course(&[[0.0, 0.0], [4.0, 0.0]]);
        let stopped = course(&[[0.0, 0.0], [1.0, 0.0], [1.5, 0.0], [1.5, 0.0]]);
        let turned = course(&[[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [2.0, 1.0], [2.0, 2.0]]);
        let x = |other: &Vec<_>, are_whole| {
            parting(&[straight.clone(), other.clone()], are_whole).map(|point| point.x)
        };
        assert_eq!([x(&stopped, true), x(&turned, true)], [Some(1.5), Some(2.0)]);
        assert_eq!(x(&turned, false), Some(2.0));
        assert_eq!(x(&straight, true), None);
        assert_eq!(x(&course(&[[0.0, 1.0], [4.0, 0.0]]), true), None);

        let only_its_ends = course(&[[0.0, 0.0], [2.0, 2.0]]);
        assert_eq!([x(&only_its_ends, true), x(&only_its_ends, false)], [Some(0.0), None]);
        assert_eq!([bends(&turned), bends(&stopped)], [course(&[[2.0, 0.0]]), Vec::new()]);
    }
}
