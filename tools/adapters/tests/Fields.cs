// An engine that prints every field that it is given, and fills every field of its answers. It must
// print what fields.cpp does.

using System.Numerics;
using Floodmark;

Protocol.Serve(args, _ => new Fields());

sealed class Fields : Engine
{
    static readonly Contact Floor = new(new(1, 2, 3), 4, 5, true);

    static string Word(object? value) => value switch
    {
        null => "-",
        bool flag => flag ? "1" : "0",
        Vector3 v => Words(v.X, v.Y, v.Z),
        Quaternion q => Words(q.W, q.X, q.Y, q.Z),
        Traits t => Words(Enum.GetValues<Traits>().Skip(1).Select(one => (object)t.HasFlag(one)).ToArray()),
        PartSwap p => Words(p.Index, p.Model),
        SphereShape s => Words(s.Origin, s.Radius),
        Body b => Words(b.Spheres, b.StepUp, b.StepDown),
        Contact c => Words(c.Normal, c.D, c.Cell, c.Water),
        Start s => Words(s.Cell, s.Origin, s.Rotation, s.Contact, s.OnWalkable, s.Sliding, s.Stall),
        Pose p => Words(p.Id, p.Cell, p.Origin, p.Rotation, p.Placement),
        Array list => $"[{Words(list.Cast<object>().ToArray())}]",
        _ => $"{value}",
    };

    static string Words(params object?[] values) => string.Join(' ', values.Select(Word));

    static void Say(params object?[] values) => Console.WriteLine(Words(values));

    public override Stage Stages => Stage.Shapes | Stage.Moves | Stage.Placements | Stage.Ticks;
    public override void Reset() { }
    public override void Load(uint landblock) { }
    public override void Unload(uint landblock) { }
    public override void Withdraw(uint id) { }
    public override void Mark(string name) => Say("mark", name);
    public override void Position(Pose to) => Say("position", to);
    public override void SetState(uint id, uint state) => Say("state", id, state);
    public override void SetParts(uint id, PartSwap[] parts) => Say("parts", id, parts);
    public override void Despawn(uint id) => Say("despawn", id);
    public override void SetVelocity(uint id, Vector3 velocity, Vector3 omega) => Say("velocity", id, velocity, omega);
    public override void Perform(Motion m) => Say("motion", m.Id, m.Command, m.Style, m.Speed);

    public override void Spawn(Spawn s) => Say(
        "spawn", s.Id, s.Setup, s.Rotation, s.Scale, s.State, s.MotionTable, s.Placement, s.Parts, $"'{s.Name}'", s.Traits,
        s.Velocity, s.Omega, s.Friction, s.Elasticity, s.Motion);

    public override IEnumerable<Shape> Shapes(uint id) => id != 1 ? Array.Empty<Shape>() : new Shape[]
    {
        new SphereShape(new(1, 2, 3), 4), new CylinderShape(new(1, 2, 3), 4, 5), new BspShape(1, new(2, 3, 4), new(6, 7, 8, 5), 9, 10, new(11, 12, 13)),
    };

    public override Moved Step(Move m)
    {
        Say("move", m.Id, m.Target, m.Velocity, m.Rotation, m.Aim, m.Body, m.From, m.Derived);
        return m.Derived ? new(true, 1, new(2, 3, 4), new(6, 7, 8, 5), Floor, new(9, 10, 11), new(12, 13, 14), new uint[] { 15, 16 })
            : new(false, 1, new(2, 3, 4), Quaternion.Identity, Hit: Array.Empty<uint>());
    }

    public override Placed? Place(Pose near)
    {
        Say("place", near);
        return near.Id == 1 ? new(1, new(2, 3, 4), Floor) : null;
    }

    public override Ticked Tick(Tick t)
    {
        Say("tick", t.Id, t.Dt, t.Derived);
        return new(1, new(2, 3, 4), new(6, 7, 8, 5), new(9, 10, 11), 12, Floor, new(13, 14, 15), new uint[] { 16 });
    }
}
