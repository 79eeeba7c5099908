//! The simulation's state and tables, as both backends read them.
//!
//! Times are in steps. A *fixed* time is 32.32 fixed point, with the fraction in `x` and the whole
//! steps in `y`, so a clock that has run for a week is as fine as a new one.

use glam::{UVec2, Vec2, Vec3, Vec4};

crate::layout::shared! {
    constants {
        /// No row.
        NONE: u32 = u32::MAX;
        /// Smaller values are snapped to zero, so that their squares are never subnormal.
        TINY: f32 = 1e-15;
        /// A particle whose position or velocity passes this has blown up.
        HUGE: f32 = 1e15;
        /// Contacts that one particle can have in one step.
        MAX_CONTACTS: u32 = 8;
        /// Rounds in which it closes in on a rounded edge.
        MAX_APPROACHES: u32 = 12;
        /// Rounds in which it is pushed out of colliders, and those that try for the nearest way.
        MAX_PUSHES: u32 = 7;
        NEAR_PUSHES: u32 = 4;
        /// It is kept off a collider by this share of the size of its coordinates.
        SKIN: f32 = 1e-6;
        /// The parts into which a step is cut near a well.
        MAX_SUBSTEPS: u32 = 64;

        /// `Life::state`: born in the last step, so its spawning starts from age zero.
        FRESH: u32 = 1;
        /// Held where it hit.
        STUCK: u32 = 2;
        /// Waiting for a flick.
        DORMANT: u32 = 4;
        /// Blown up, and waiting for the next compaction.
        LOST: u32 = 8;
        /// `LOST` with `STUCK`: it has fallen to the water or the land, and is no longer alive. One
        /// with children to come keeps its slot and spawns them sunk, so that births stay countable.
        SUNK: u32 = 10;
        /// Twelve random bits that choose the colour, and that children can inherit.
        TINT_SHIFT: u32 = 4;
        TINT_MASK: u32 = 0xfff;
        /// The steps left before it can be flicked again. A held colour takes the tint's bits and
        /// more, and the pause then starts above it.
        PAUSE_SHIFT: u32 = 16;

        /// The kind of a slot that holds a point of a ribbon. Its state is `SUNK`, with the flags
        /// below, and above `RANK_SHIFT` how many slots it comes after its particle.
        KNOT: u32 = 0xffff;
        RANK_SHIFT: u32 = 16;
        UNUSED: u32 = 16;
        /// The particle bounced here.
        CORNER: u32 = 32;
        /// It jumped here, so nothing joins this to the older knots.
        JUMP: u32 = 64;

        /// `Kind::flags`: it has a lifetime.
        MORTAL: u32 = 1;
        SPAWNS_IN_LIFE: u32 = 2;
        /// Its path can end its life or make it spawn, so `classify` has to move it.
        PATH_DEPENDENT: u32 = 4;
        STICKS: u32 = 8;
        DIES_ON_CONTACT: u32 = 16;
        /// A contact ends its life or makes it spawn.
        CONTACT_MATTERS: u32 = 32;
        BORN_DORMANT: u32 = 64;
        INHERITS_TINT: u32 = 128;
        /// It reports this. Also `Record::what`.
        BURST: u32 = 256;
        COLLISION: u32 = 512;
        /// It ends where it falls to y = 0.
        SINKS: u32 = 1024;
        /// It belongs to a firing that has a handle, and may take that firing's colour.
        HANDLED: u32 = 2048;
        RECOLORED: u32 = 4096;
        /// The lifetimes in one of its bursts are alike.
        VARIED: u32 = 8192;
        /// It is drawn along its velocity, so at rest it keeps its heading, at the speed `CRAWL`.
        KEEPS_HEADING: u32 = 16_384;
        CRAWL: f32 = 1e-9;
        /// A speed below this along every axis is rest.
        AT_REST: f32 = 1e-6;
        /// The low bits of a handled particle's id, and of a handle, are a row of the firings.
        FIRING_BITS: u32 = 12;
        FIRING_MASK: u32 = (1 << FIRING_BITS) - 1;
        /// The events that are kept until they are taken.
        MAX_EVENTS: u32 = 65_536;

        /// `Spawner::trigger`.
        ON_DEATH: u32 = 0;
        ON_COLLISION: u32 = 1;
        ON_LIFE: u32 = 2;
        NEVER: u32 = 3;

        /// `Spawner::frame`.
        WORLD_FRAME: u32 = 0;
        PARENT_FRAME: u32 = 1;
        SURFACE_FRAME: u32 = 2;

        /// `Spawner::shape` and `Collider::variant`.
        POINT: u32 = 0;
        LINE: u32 = 1;
        BOX: u32 = 2;
        RING: u32 = 3;
        SPHERE: u32 = 4;
        SHELL: u32 = 5;
        PLANE: u32 = 6;
        MESH: u32 = 7;
        IMAGE: u32 = 8;
        /// Triangles with no colour of their own.
        TEXT: u32 = 9;

        /// `Collider::flags`: a box whose corners are in its own axes.
        TURNED: u32 = 1;
        /// A contact with it is dated by the chord, so that what moves is where it was swept.
        DATED_BY_CHORD: u32 = 2;
        ON_A_PATH: u32 = 4;
        /// The bits for each channel of a facet's colour.
        FACET_COLOR_BITS: u32 = 9;

        /// `Force::variant`. The table is sorted by it: first the forces that have a centre, and last
        /// the controls.
        WELL: u32 = 0;
        VORTEX: u32 = 1;
        TURBULENCE: u32 = 2;
        CUSTOM: u32 = 3;
        RANDOM_ACCELERATION: u32 = 4;
        CONTROL_ACCELERATION: u32 = 5;
        RANDOM_VELOCITY: u32 = 6;
        CONTROL_POSITION: u32 = 7;
        CONTROL_VELOCITY: u32 = 8;
        FLICK: u32 = 9;
        /// A kind has a list of rows for each variant of force, one for the three controls from
        /// `CONTROL_POSITION` on, and this one for the colliders.
        COLLIDER_LIST: u32 = CONTROL_POSITION + 1;

        /// What happens outside the `Volume`. Walls that bounce are colliders.
        OPEN: u32 = 0;
        WRAP: u32 = 1;
        RECYCLE: u32 = 2;
        REMOVE: u32 = 3;

        /// What a random value is for. A vector takes three numbers in a row.
        FOR_LIFETIME: u32 = 1;
        FOR_DELAY: u32 = 2;
        FOR_TINT: u32 = 3;
        FOR_SPEED: u32 = 4;
        FOR_PHASE: u32 = 5;
        FOR_ROLL: u32 = 6;
        FOR_RESPAWN: u32 = 7;
        FOR_SHAPE: u32 = 8;
        FOR_DEPTH: u32 = 11;
        FOR_VELOCITY: u32 = 14;
        FOR_DIRECTION: u32 = 17;
        FOR_TUMBLE: u32 = 20;
        FOR_JITTER: u32 = 23;
        FOR_NOISE: u32 = 26;
        FOR_SIZE: u32 = 29;
        FOR_ROTATION: u32 = 30;
        FOR_SPIN: u32 = 31;
        FOR_STROBE: u32 = 32;
        FOR_BLINK: u32 = 33;
        FOR_TWINKLE: u32 = 34;
        FOR_LOBES: u32 = 35;
        FOR_SHELL: u32 = 41;
        FOR_FACET: u32 = 44;
        FOR_ASPECT: u32 = 45;
        FOR_FRAME: u32 = 46;
        FOR_ROLLING: u32 = 47;
        FOR_ORIENTATION: u32 = 48;
        FOR_TUMBLING: u32 = 51;
    }

    /// The first of a particle's three streams.
    struct Place {
        position: Vec3,
        /// A hash of its lineage: the root of all its random values.
        id: u32,
    }

    /// The second stream.
    struct Motion {
        velocity: Vec3,
        /// Its kind in the low half, and the fraction of its time of birth in the high half.
        tag: u32,
    }

    /// The third stream.
    struct Life {
        /// The whole steps of its time of birth.
        born: u32,
        state: u32,
    }

    /// What linear drag does over a time, where z is the drag times the time.
    struct Damping {
        z: f32,
        /// 1 - exp(-z): the share of the speed through the air that it takes.
        taken: f32,
        /// `taken` / z, and (1 - `coast`) / z.
        coast: f32,
        fall: f32,
    }

    /// How a kind's particles hold their colour, and what they pass on.
    struct Tint {
        /// Its palette in the table of colours, which the stops of its gradient follow.
        first_color: u32,
        colors: u32,
        /// The bits for each channel of a colour that is held in the state. Zero for a tint.
        color_bits: u32,
        padding: u32,
    }

    /// How a kind moves. A range is its least value and its width.
    struct Kind {
        gravity: Vec3,
        drag: f32,
        wind: Vec3,
        quadratic_drag: f32,
        lifetime: Vec2,
        delay: Vec2,
        friction: f32,
        max_speed: f32,
        radius: f32,
        flags: u32,
        /// The rows of the spawners that make its children.
        first_spawner: u32,
        end_spawner: u32,
        /// The spawner that recycles it, or `NONE`.
        respawner: u32,
        /// Where its part of `Tables::lists` starts.
        lists: u32,
        /// That of a whole step, which spares the CPU a long chain of arithmetic.
        damping: Damping,
        tint: Tint,
        /// The slots after each particle that hold its ribbon, and the steps from one to the next.
        knots: u32,
        knot_steps: u32,
        padding: UVec2,
    }

    /// How new particles are placed and aimed. Each emitter and each `spawn` of a kind has one.
    struct Spawner {
        /// Where an emitter is at the end of `window`.
        position: Vec3,
        kind: u32,
        /// How fast it moves during `window`.
        motion: Vec3,
        shape: u32,
        /// A line's or a box's size, or a ring's normal.
        extent: Vec3,
        radius: f32,
        velocity: Vec3,
        /// The square of a ring's inner radius over its outer one.
        hollow: f32,
        velocity_width: Vec3,
        inherit: f32,
        direction: Vec3,
        /// One minus the cosine of the cone's half-angle.
        spread: f32,
        speed: Vec2,
        first_point: u32,
        /// Zero for a cone.
        points: u32,
        /// As `spread`.
        tumble: f32,
        /// In turns.
        roll: f32,
        jitter: f32,
        frame: u32,
        seed: u32,
        trigger: u32,
        count: u32,
        /// A mask on the parent's random phase.
        stagger: u32,
        /// Children a step, and the ages between which they are born, all fixed.
        rate: UVec2,
        start: UVec2,
        stop: UVec2,
        /// Steps between children.
        period: f32,
        /// How unlike the bursts of a spawn are.
        vary: f32,
        /// The quaternion that turns its shape, velocities and directions, if `xyz` is not zero.
        turn: Vec4,
        /// The lags at which it recycles particles, as a range: a part of the step in which its
        /// path is straight.
        window: Vec2,
        /// The first and the last facet of a mesh or an image.
        facets: UVec2,
        /// The middle of those, whose size is `extent`.
        center: Vec3,
        /// The side of an image's pixel.
        pixel: f32,
    }

    /// A triangle or a pixel that particles are born on.
    struct Facet {
        /// The greatest random word that chooses it or one before it.
        until: u32,
        /// As a particle's state holds one.
        color: u32,
        /// The row of a triangle's first corner among the points; or a pixel's x, and above it its y.
        place: u32,
    }

    /// A box round triangles. Its descendants follow it.
    struct Node {
        low: Vec3,
        /// The node after its last descendant.
        skip: u32,
        high: Vec3,
        /// `NONE` unless it is a leaf.
        face: u32,
    }

    /// A triangle of a collider. Each corner has one component of its unit normal in `w`.
    struct Face {
        a: Vec4,
        b: Vec4,
        c: Vec4,
    }

    /// A field, or what a control does in this step.
    struct Force {
        /// A centre; for turbulence, how far the noise has drifted, in cells.
        position: Vec3,
        strength: f32,
        /// The velocity or acceleration that it gives; for a well, its own velocity.
        vector: Vec3,
        falloff: f32,
        /// A vortex's axis, or the line of sight of a flick.
        axis: Vec3,
        /// Squared.
        softening: f32,
        /// The radius of a capture or a flick.
        reach: f32,
        receding: f32,
        /// Steps between random draws, or between flicks.
        interval: u32,
        variant: u32,
        /// Cells of turbulence in a unit of length.
        cells: f32,
        padding: u32,
        more_padding: UVec2,
    }

    struct Collider {
        position: Vec3,
        variant: u32,
        /// A plane's normal, half the size of a box or a mesh, or a sphere's radius in each component.
        extent: Vec3,
        bounce: f32,
        /// A box's corners. A plane's `low` is its nearest point to the origin. Distances are taken
        /// from these, so they are as fine as the particle's own coordinates.
        low: Vec3,
        friction: f32,
        high: Vec3,
        /// What it adds to the skin, for the rounding of its own coordinates.
        skin: f32,
        /// Its rotation, as a quaternion.
        turn: Vec4,
        /// Over the step. The rest of the row is for the end of the step.
        velocity: Vec3,
        /// The root of a mesh's nodes, which are measured from `position`.
        root: u32,
        flags: u32,
        padding: u32,
        more_padding: UVec2,
    }

    /// A box, or a frustum: a box that widens along `forward`.
    struct Volume {
        center: Vec3,
        mode: u32,
        right: Vec3,
        slope_x: f32,
        up: Vec3,
        slope_y: f32,
        forward: Vec3,
        secant_x: f32,
        /// Half its size at the near end.
        half: Vec3,
        secant_y: f32,
    }

    /// Births of one emitter in one step, while it moves in a straight line.
    struct Batch {
        /// Where the first is born.
        position: Vec3,
        spawner: u32,
        /// The emitter's velocity.
        motion: Vec3,
        /// The lineage that they share.
        family: u32,
        /// The first one's number in the family.
        number: u32,
        /// The slots that the step's births take before this batch, and in it.
        first: u32,
        /// How long before the end of the step the first is born.
        lag: f32,
        spacing: f32,
        count: u32,
        /// Their row of the firings, if their kind is handled.
        firing: u32,
        padding: UVec2,
    }

    /// What the particles of one firing with a handle have of their own.
    struct FiringRow {
        /// The quaternion that turns its emitters.
        turn: Vec4,
        /// Added to the births of its emitters.
        velocity: Vec3,
        scale: f32,
        color: Vec3,
        /// Zero if it has no colour of its own.
        recolors: u32,
        inverse_scale: f32,
        killed: u32,
        handle: u32,
        padding: u32,
    }

    /// What is constant over one step.
    struct Step {
        volume: Volume,
        /// The time at its end.
        now: u32,
        /// Seconds a step.
        dt: f32,
        /// Zero, which the shader compiler cannot know.
        zero: u32,
        /// Zero if nothing can die or spawn, so that particles keep their slots.
        compacts: u32,
        batches: u32,
        /// The slots that the births in the batches take.
        emitted: u32,
        /// The fixed time that it runs to. That is `now`, unless it is a preview, which stops
        /// short, leaves its particles in the spare streams and changes nothing else.
        end: UVec2,
        /// The steps that it lasts: one, less for a preview, and zero for the first.
        length: f32,
        /// One if no well or vortex is stiff.
        max_substeps: u32,
        /// One if a command may have ended the life of any particle, marked or not.
        sweeps: u32,
        padding: u32,
    }

    /// An event.
    struct Record {
        position: Vec3,
        kind: u32,
        velocity: Vec3,
        id: u32,
        what: u32,
        step: u32,
        slot: u32,
        /// That of its firing, or zero.
        handle: u32,
    }
}

/// `vector` with its tiny parts made zero.
#[inline]
pub(crate) fn snapped(vector: Vec3) -> Vec3 {
    vector.map(|part| if part.abs() < TINY { 0.0 } else { part })
}

/// A 64-bit number as the shaders hold it.
pub(crate) fn split(value: u64) -> UVec2 {
    UVec2::new(value as u32, (value >> 32) as u32)
}

pub(crate) fn join(halves: UVec2) -> u64 {
    u64::from(halves.y) << 32 | u64::from(halves.x)
}

/// One, as a fixed time.
pub(crate) const ONE_STEP: u64 = 1 << 32;

impl Kind {
    /// The slots that one particle takes.
    pub(crate) fn slots(&self) -> u32 {
        1 + self.knots
    }
}
