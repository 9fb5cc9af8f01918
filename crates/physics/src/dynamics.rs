//! An object's velocity and spin, and what gravity, friction and a bounce do to them.

use crate::behaviour::Behaviour::*;
use crate::event::{ContactState, Spawn};
use crate::geometry::{EPSILON, Vec3, vec3};
use crate::id::State;
use crate::rules::{Rules, Sleds};
use crate::watch::Watcher;

const GRAVITY: Vec3 = vec3(0.0, 0.0, -9.8);
/// In metres a second. Anything slower than the least stops.
const MOST_SPEED: f32 = 50.0;
const LEAST_SPEED: f32 = 0.25;
const MOST_ELASTICITY: f32 = 0.1;
/// An object that leaves its ground at this many metres a second feels no friction.
const LIFT_OFF_SPEED: f32 = 0.25;
/// A sled stops below the first speed, and glides from the second on where it is steep.
const SLED_STOPPING_SPEED: f32 = 1.25;
const SLED_GLIDING_SPEED: f32 = 2.5;
const SLED_GLIDING_FRICTION: f32 = 0.2;
/// The z of the normal of a slope of 10°.
const SLED_SLOPE: f32 = 0.984_807_7;
/// What ACE has for that: the cosine of 0.1745°.
const SLED_LEVEL: f32 = 0.999_995_36;

/// What a `CPhysicsObj` carries from tick to tick, besides its pose and its contact.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Dynamics {
    /// Along the world's axes, like `omega`. A blocked object can keep a large one.
    pub velocity: Vec3,
    pub omega: Vec3,
    /// Quirk: it is stored, so a change of state reaches it only at the next write-back.
    acceleration: Vec3,
    friction: f32,
    elasticity: f32,
    /// Nothing happens to an object that is not.
    pub is_awake: bool,
    /// Its animation has told it to stop being Ethereal, but something stands inside it.
    pub waits_to_turn_solid: bool,
    /// It has been told that it hit the environment, and is not told again while it still does.
    pub is_touching_environment: bool,
}

impl Default for Dynamics {
    fn default() -> Self {
        Self {
            velocity: Vec3::ZERO,
            omega: Vec3::ZERO,
            acceleration: Vec3::ZERO,
            friction: 0.95,
            elasticity: 0.05,
            is_awake: false,
            waits_to_turn_solid: false,
            is_touching_environment: false,
        }
    }
}

impl Dynamics {
    pub fn of(spawn: &Spawn, state: State, watcher: &impl Watcher) -> Self {
        let fresh = Self::default();
        let friction = spawn
            .friction
            .filter(|friction| !watcher.when(TickFrictionIgnored, !(0.0..=1.0).contains(friction)));
        watcher.note(BounceElasticityLimited, spawn.elasticity > Some(MOST_ELASTICITY));
        let elasticity = spawn.elasticity.unwrap_or(fresh.elasticity).clamp(0.0, MOST_ELASTICITY);
        let mut dynamics =
            Self { friction: friction.unwrap_or(fresh.friction), elasticity, ..fresh };
        dynamics.set_velocity(spawn.velocity, spawn.omega, state, watcher);
        dynamics
    }

    #[inline]
    pub(crate) fn wake(&mut self, state: State) {
        self.is_awake |= !state.has(State::STATIC);
    }

    pub(crate) fn set_velocity(
        &mut self,
        velocity: Vec3,
        omega: Vec3,
        state: State,
        watcher: &impl Watcher,
    ) {
        if !is_tiny(velocity - self.velocity) {
            self.velocity = velocity;
            self.limit_speed(watcher);
        }
        self.omega = omega;
        self.wake(state);
    }

    /// Gives the square of the speed.
    #[inline]
    fn limit_speed(&mut self, watcher: &impl Watcher) -> f32 {
        let square = self.velocity.length_squared();
        if watcher.when(TickSpeedLimit, square > MOST_SPEED * MOST_SPEED) {
            self.velocity = self.velocity * (1.0 / square.sqrt()) * MOST_SPEED;
        }
        square.min(MOST_SPEED * MOST_SPEED)
    }

    /// `is_standing`: in contact, and on walkable ground.
    #[inline]
    pub(crate) fn calc_acceleration(
        &mut self,
        state: State,
        is_standing: bool,
        rules: &Rules,
        watcher: &impl Watcher,
    ) {
        let keeps_falling = || state.has(State::SLEDDING) && rules.sleds == Sleds::Downhill;
        if is_standing && watcher.either(!keeps_falling(), TickStanding, TickSledKeepsFalling) {
            (self.acceleration, self.omega) = (Vec3::ZERO, Vec3::ZERO);
        } else {
            self.acceleration = if state.has(State::GRAVITY) { GRAVITY } else { Vec3::ZERO };
        }
    }

    /// `UpdatePhysicsInternal`: gives the way travelled in `dt`, or `None` for an object that
    /// stood still. Quirk: so a dropped object does not move in its first tick.
    #[inline]
    pub(crate) fn integrate(
        &mut self,
        dt: f32,
        state: State,
        footing: &ContactState,
        rules: &Rules,
        watcher: &impl Watcher,
    ) -> Option<Vec3> {
        let square = self.limit_speed(watcher);
        watcher.note(TickGravity, self.acceleration != Vec3::ZERO);
        watcher.note(TickStartsToFall, self.acceleration != Vec3::ZERO && square == 0.0);
        let travel = (square > 0.0).then(|| {
            if watcher.when(TickFriction, footing.on_walkable) {
                let ground = footing.contact.map_or(Vec3::Z, |contact| contact.plane.normal);
                self.calc_friction(dt, square, state, ground, rules, watcher);
            }
            // Quirk: this is the speed from before friction, and it stops objects in the air too.
            if watcher.when(TickStops, square - LEAST_SPEED * LEAST_SPEED < EPSILON) {
                self.velocity = Vec3::ZERO;
            }
            self.acceleration * 0.5 * dt * dt + self.velocity * dt
        });
        self.velocity += self.acceleration * dt;
        travel
    }

    fn calc_friction(
        &mut self,
        dt: f32,
        speed_squared: f32,
        state: State,
        ground: Vec3,
        rules: &Rules,
        watcher: &impl Watcher,
    ) {
        let rising = self.velocity.dot(ground);
        if watcher.when(TickLiftsOff, rising >= LIFT_OFF_SPEED) {
            return;
        }
        let is_below = |speed: f32| speed_squared < speed * speed;
        let is_slippery = || match rules.sleds {
            Sleds::Downhill => ground.z < SLED_SLOPE,
            Sleds::Level => ground.z > SLED_LEVEL,
        };
        let friction = match state.has(State::SLEDDING) {
            true if watcher.when(TickSledStops, is_below(SLED_STOPPING_SPEED)) => 1.0,
            true if watcher
                .when(TickSledGlides, !is_below(SLED_GLIDING_SPEED) && is_slippery()) =>
            {
                SLED_GLIDING_FRICTION
            }
            _ => self.friction,
        };
        let kept = libm::pow(f64::from(1.0 - friction), f64::from(dt)) as f32;
        self.velocity = (self.velocity - ground * rising) * kept;
    }

    #[inline]
    pub(crate) fn bounce(&mut self, normal: Vec3, state: State, watcher: &impl Watcher) {
        let approach = self.velocity.dot(normal);
        if watcher.when(BounceInelastic, state.has(State::INELASTIC)) {
            self.velocity = Vec3::ZERO;
        } else if watcher.either(approach < 0.0, BounceElastic, BounceReceding) {
            self.velocity += normal * -(approach * (self.elasticity + 1.0));
        }
    }
}

/// Whether every component is less than the game's tolerance.
#[inline]
pub(crate) fn is_tiny(vector: Vec3) -> bool {
    vector.abs().cmplt(Vec3::splat(EPSILON)).all()
}
