//! `CSequence`: a queue of clips, of which the first is playing and the last loops.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::LimitError;
use crate::behaviour::Behaviour::*;
use crate::dat::{self, HookEffect, Result};
use crate::geometry::{EPSILON, Frame, Rotation, Vec3};
use crate::id::AnimationId;
use crate::limits::MAX_FRAMES;
use crate::watch::Watcher;
use crate::world::{PartFrame, World};

#[derive(Debug, Clone, Default)]
pub struct Sequence {
    clips: VecDeque<Clip>,
    frame_number: f64,
    /// The drift of the motion that was added last, in the object's own axes.
    velocity: Vec3,
    omega: Vec3,
}

#[derive(Debug, Clone)]
struct Clip {
    animation: Arc<dat::Animation>,
    low: usize,
    high: usize,
    /// Frames a second; negative to play backwards.
    rate: f32,
}

/// One frame of an animation, as the pose of an object's parts.
#[derive(Debug, Clone)]
pub struct AnimationFrame {
    pub animation: Arc<dat::Animation>,
    pub number: usize,
}

/// What playing a sequence for a while came to.
#[derive(Default)]
pub struct Advance {
    /// The root motion, in the object's own axes.
    pub offset: Vec3,
    pub turn: Rotation,
    /// The value of the last Ethereal hook, which overrides all that earlier ones did.
    pub ethereal_hook: Option<bool>,
    pub clips_done: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Forwards = 1,
    Backwards = -1,
}

impl AnimationFrame {
    pub fn pose(&self) -> &[PartFrame] {
        self.animation.poses.get(self.number).unwrap_or_default()
    }
}

impl Clip {
    fn start(&self) -> f64 {
        if self.rate >= 0.0 { self.low as f64 } else { f64::from((self.high + 1) as f32 - EPSILON) }
    }

    /// The last Ethereal hook that fires on leaving a frame.
    #[inline]
    fn ethereal_hook(&self, frame: usize, direction: Direction) -> Option<bool> {
        let hooks = &self.animation.poses.hooks;
        let from = hooks.partition_point(|entry| entry.0 < frame);
        let of_frame = hooks[from..].iter().take_while(|entry| entry.0 == frame);
        of_frame.fold(None, |last, (_, hook)| match hook.effect {
            HookEffect::Ethereal(is_on) if [0, direction as i32].contains(&hook.direction) => {
                Some(is_on)
            }
            _ => last,
        })
    }
}

impl Advance {
    #[inline]
    fn in_own_axes(&self, vector: Vec3) -> Vec3 {
        Frame::new(Vec3::ZERO, self.turn).rotate(vector)
    }

    #[inline(never)]
    fn spin(&mut self, turn: Vec3) {
        self.turn = self.turn.turned_by(self.in_own_axes(turn));
    }
}

impl Sequence {
    /// The playing animation, and the number of its current frame.
    #[inline]
    pub fn frame(&self) -> Option<(&Arc<dat::Animation>, usize)> {
        let clip = self.clips.front()?;
        Some((&clip.animation, (self.frame_number as usize).min(clip.high)))
    }

    /// Appends a motion's clips and takes over its drift. Gives the number of clips.
    pub fn add_motion(
        &mut self,
        world: &World,
        table: &dat::MotionTable,
        motion: &dat::Motion,
        speed: f32,
    ) -> Result<usize> {
        self.velocity = motion.velocity.unwrap_or_default() * speed;
        self.omega = motion.angular_velocity.unwrap_or_default() * speed;
        let before = self.clips.len();
        table.clips_of(motion).iter().try_for_each(|clip| self.append(world, clip, speed))?;
        Ok(self.clips.len() - before)
    }

    /// A clip whose animation is missing or has no frames is left out.
    pub fn append(&mut self, world: &World, clip: &dat::Clip, speed: f32) -> Result<()> {
        let Some(animation) = world.animation(AnimationId(clip.animation))? else { return Ok(()) };
        let Some(frames) = clip.frames(animation.poses.count) else { return Ok(()) };
        let (low, high) = frames.into_inner();
        self.clips.push_back(Clip { animation, low, high, rate: clip.rate * speed });
        if self.clips.len() == 1 {
            self.start_first();
        }
        Ok(())
    }

    pub fn change_speed(&mut self, cycle: &dat::Motion, from: f32, to: f32) {
        if let Some(looping) = self.clips.back_mut() {
            looping.rate *= to / from;
        }
        let change =
            |drift: Vec3, own: Option<Vec3>| own.map_or(drift, |own| drift - own * from + own * to);
        self.velocity = change(self.velocity, cycle.velocity);
        self.omega = change(self.omega, cycle.angular_velocity);
    }

    pub fn remove_cycle(&mut self) {
        self.clips.pop_back();
    }

    /// Removes clips from just before the last.
    pub fn remove_links(&mut self, count: usize) {
        let last = self.clips.len().saturating_sub(1);
        let first = last.saturating_sub(count);
        self.clips.drain(first..last);
        if first == 0 && last > 0 {
            self.start_first();
        }
    }

    pub fn skip_to_cycle(&mut self) {
        self.remove_links(usize::MAX);
        self.start_first();
    }

    fn start_first(&mut self) {
        self.frame_number = self.clips.front().map_or(0.0, Clip::start);
    }

    /// `update_internal`: plays for `dt` seconds.
    #[inline(always)]
    pub fn update(&mut self, dt: f32, watcher: &impl Watcher) -> Result<Advance, LimitError> {
        watcher.note(AnimationDrift, self.velocity != Vec3::ZERO || self.omega != Vec3::ZERO);
        if !self.clips.is_empty() {
            return self.play(dt, watcher);
        }
        let mut advance = Advance::default();
        self.drift(&mut advance, dt);
        Ok(advance)
    }

    fn play(&mut self, dt: f32, watcher: &impl Watcher) -> Result<Advance, LimitError> {
        let (mut advance, mut time, mut frames_played) = (Advance::default(), f64::from(dt), 0.0);
        while let Some(clip) = self.clips.front() {
            let frames = clip.rate * time as f32;
            if frames == 0.0 {
                if time > f64::from(EPSILON) {
                    self.drift(&mut advance, time as f32);
                }
                return Ok(advance);
            }
            let (first, reached) =
                (self.frame_number as usize, self.frame_number + f64::from(frames));
            let (low, high) = (clip.low as f64, clip.high as f64);
            let (direction, end) = match frames > 0.0 {
                true => (
                    Direction::Forwards,
                    (reached >= high + 1.0).then_some((high, reached - high - 1.0)),
                ),
                false => (Direction::Backwards, (reached < low).then_some((low, reached - low))),
            };
            self.frame_number = end.map_or(reached, |(last_frame, _)| last_frame);
            let last = self.frame_number as usize;
            watcher.note(
                if frames > 0.0 { AnimationForwards } else { AnimationBackwards },
                first != last,
            );
            watcher
                .note(AnimationRootMotion, first != last && !clip.animation.root_motion.is_empty());
            watcher.note(
                if self.clips.len() > 1 { AnimationNextClip } else { AnimationLoops },
                end.is_some(),
            );
            frames_played += (first.abs_diff(last) + 1) as f32;
            if !frames.is_finite() || frames_played > MAX_FRAMES as f32 {
                return Err(LimitError::AnimationTooFast);
            }
            // Quirk: a hook fires when its frame is left, so never on the frame that a clip ends on.
            for passed in 0..first.abs_diff(last) {
                let frame = if first < last { first + passed } else { first - passed };
                self.pass(&mut advance, clip, frame, direction);
                advance.ethereal_hook =
                    clip.ethereal_hook(frame, direction).or(advance.ethereal_hook);
            }
            let Some((_, excess)) = end else { return Ok(advance) };
            time = excess / f64::from(clip.rate);
            self.advance_to_next_animation(&mut advance);
        }
        Ok(advance)
    }

    fn advance_to_next_animation(&mut self, advance: &mut Advance) {
        if let Some(ended) = self.clips.front().filter(|clip| clip.rate < 0.0) {
            self.pass(advance, ended, ended.low, Direction::Backwards);
        }
        if self.clips.len() > 1 {
            self.clips.pop_front();
            advance.clips_done += 1;
        }
        self.start_first();
        if let Some(next) = self.clips.front().filter(|clip| clip.rate > 0.0) {
            self.pass(advance, next, next.low, Direction::Forwards);
        }
    }

    /// Applies one frame's root motion, and drifts for as long as the frame lasts.
    #[inline]
    fn pass(&self, advance: &mut Advance, clip: &Clip, frame: usize, direction: Direction) {
        match clip.animation.root_motion.get(frame) {
            Some(root) if direction == Direction::Forwards => {
                advance.offset += advance.in_own_axes(root.origin);
                advance.turn = advance.turn.after(root.rotation);
            }
            Some(root) => {
                advance.turn = advance.turn.after(root.rotation.inverse());
                advance.offset -= advance.in_own_axes(root.origin);
            }
            None => {}
        }
        if clip.rate.abs() > EPSILON {
            self.drift(advance, 1.0 / clip.rate.abs());
        }
    }

    /// `apply_physics`
    #[inline(always)]
    fn drift(&self, advance: &mut Advance, seconds: f32) {
        advance.offset += self.velocity * seconds;
        if self.omega != Vec3::ZERO {
            advance.spin(self.omega * seconds);
        }
    }
}
