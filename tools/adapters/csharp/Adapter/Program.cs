// Connects your engine to floodmark. Engine in Protocol.cs says what each method must do.

using System.Numerics;
using Floodmark;

// YOUR ENGINE: open client_portal.dat and client_cell_1.dat in this folder.
Protocol.Serve(args, world => new Adapter());

sealed class Adapter : Engine
{
    // YOUR ENGINE: hold it here, and call it in each method.
    LandCellEngine engine = new();

    // Add Shapes, Statics, Moves, Placements and Ticks as you reach them. Until then, their methods
    // are not called and may be left out.
    public override Stage Stages => Stage.Cells;

    public override void Reset() => engine = new();

    public override void Load(uint landblock) => engine.Loaded.Add(landblock);

    public override void Unload(uint landblock) => engine.Loaded.Remove(landblock);

    public override void Spawn(Spawn spawn) =>
        engine.Points[spawn.Id] = new() { Rotation = spawn.Rotation, Velocity = spawn.Velocity, State = spawn.State };

    public override void Position(Pose to) => engine.Points[to.Id].Put(to.Cell, to.Origin, to.Rotation);

    public override void SetState(uint id, uint state) => engine.Points[id].State = state;

    public override void SetParts(uint id, PartSwap[] parts) { }

    public override void Withdraw(uint id) => engine.Points[id].Withdraw();

    public override void Despawn(uint id) => engine.Points.Remove(id);

    // Cells

    public override IEnumerable<uint> Cells(uint id) => engine.Cells(id);

    // Shapes

    public override IEnumerable<Shape> Shapes(uint id) => new[] { new SphereShape(Vector3.Zero, LandCellEngine.Radius) };

    // Statics

    public override IEnumerable<Static> Statics(uint landblock)
    {
        var (model, origin, cell) = LandCellEngine.Post(landblock);
        yield return new(model, origin, Array.Empty<Shape>(), new[] { cell });
    }

    // Moves

    public override Moved Step(Move step)
    {
        var point = engine.Points[step.Id];
        if (step.From is { } from) point.Put(from.Cell, from.Origin, from.Rotation);
        var ok = point.Go(step.Target, step.Rotation);
        return new(ok, point.Cell, point.Origin, point.Rotation);
    }

    // Placements

    public override Placed? Place(Pose near)
    {
        Position(near);
        var point = engine.Points[near.Id];
        return new(point.Cell, point.Origin);
    }

    // Ticks

    public override void SetVelocity(uint id, Vector3 velocity, Vector3 omega) => engine.Points[id].Velocity = velocity;

    public override void Perform(Motion motion) { }

    public override Ticked Tick(Tick tick)
    {
        var point = engine.Points[tick.Id];
        point.Drift(tick.Dt);
        return new(point.Cell, point.Origin, point.Rotation, point.Velocity, point.State);
    }
}
