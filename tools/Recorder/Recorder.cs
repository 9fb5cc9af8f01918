#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Text.Json;

/// <summary>
/// Makes a client's own log a floodmark capture. Copy this file into the client. Print each event
/// as the client obeys it, and then the shapes and cells that came of it. Ids are the server's, and
/// an origin is in the frame of its cell's landblock.
/// </summary>
public static class Recorder
{
    /// <param name="more">The results that are printed besides shapes and cells: "ticks", "placements".</param>
    public static void Start(params string[] more)
    {
        Print(new { ev = "trace", version = 1, landblocks = "explicit" });
        Print(new { obs = "start", reports = new[] { "shapes", "cells" }.Concat(more), owners = new[] { "live" } });
    }

    public static void Load(uint landblock) => Print(new { ev = "load", landblock = Id(landblock) });

    public static void Unload(uint landblock) => Print(new { ev = "unload", landblock = Id(landblock) });

    /// <summary>Makes an object. It enters the world with its first <see cref="Position"/>.</summary>
    /// <param name="traits">As a trace spells them, such as "creature" and "as-sent".</param>
    /// <param name="motion">The substate that it starts in, such as 0x4000000B for an open door.</param>
    public static void Spawn(
        uint id, uint setup, float scale, uint state, uint? motionTable, string[]? traits = null,
        Vector3 velocity = default, Vector3 omega = default, float? friction = null, float? elasticity = null, uint? motion = null)
    {
        Print(new
        {
            ev = "spawn", id = Id(id), setup = Id(setup), scale, state = Id(state),
            motion_table = motionTable is uint table ? Id(table) : null,
            traits, velocity = V(velocity), omega = V(omega), friction, elasticity,
            motion = motion is uint command ? Id(command) : null,
        });
        Cells(id, Array.Empty<uint>());
    }

    /// <param name="place">Asks for the placement search from this pose. <see cref="Placed"/> or <see cref="NoRoom"/> answers it.</param>
    public static void Position(uint id, uint cell, Vector3 origin, Quaternion rotation, uint placement, bool place = false) =>
        Print(new { ev = "position", id = Id(id), cell = Id(cell), origin = V(origin), rotation = Q(rotation), placement, place });

    public static void Placed(uint id, uint cell, Vector3 origin, object? contact) =>
        Print(new { obs = "placed", id = Id(id), ok = true, cell = Id(cell), origin = V(origin), contact });

    public static void NoRoom(uint id) => Print(new { obs = "placed", id = Id(id), ok = false });

    /// <summary>Both are along the world's axes.</summary>
    public static void Velocity(uint id, Vector3 velocity, Vector3 omega) =>
        Print(new { ev = "velocity", id = Id(id), velocity = V(velocity), omega = V(omega) });

    public static void Motion(uint id, uint command, uint style, float speed) =>
        Print(new { ev = "motion", id = Id(id), command = Id(command), style = Id(style), speed });

    /// <summary>One physics frame of one object, of at most 0.2 s. <see cref="Ticked"/> answers it.</summary>
    public static void Tick(uint id, float dt) => Print(new { ev = "tick", id = Id(id), dt });

    /// <summary>The object's own values after a tick, and the live objects that it touched.</summary>
    public static void Ticked(
        uint id, uint cell, Vector3 origin, Quaternion rotation, Vector3 velocity, uint state,
        object? contact, Vector3? sliding, IEnumerable<uint> hit) =>
        Print(new
        {
            obs = "ticked", id = Id(id), cell = Id(cell), origin = V(origin), rotation = Q(rotation), velocity = V(velocity),
            state = Id(state), contact, sliding = sliding is Vector3 normal ? V(normal) : null, hit = hit.Select(Id),
        });

    /// <summary>The plane that an object stands on, in the frame of the cell's landblock.</summary>
    public static object Contact(Vector3 normal, float d, uint cell, bool isWater) => new { normal = V(normal), d, cell = Id(cell), water = isWater };

    public static void State(uint id, uint state) => Print(new { ev = "state", id = Id(id), state = Id(state) });

    public static void Appearance(uint id, IEnumerable<(uint Index, uint GfxObj)> swaps) =>
        Print(new { ev = "appearance", id = Id(id), parts = swaps.Select(swap => new object[] { swap.Index, Id(swap.GfxObj) }) });

    public static void Withdraw(uint id) => Print(new { ev = "withdraw", id = Id(id) });

    public static void Despawn(uint id)
    {
        Print(new { ev = "despawn", id = Id(id) });
        Print(new { obs = "gone", id = Id(id) });
    }

    public static void Cells(uint id, IEnumerable<uint> cells) => Print(new { obs = "cells", id = Id(id), cells = cells.Select(Id) });

    /// <summary>Cylinders or spheres first, then BSP parts; in the object's frame, and scaled.</summary>
    public static void Shapes(uint id, uint setup, params object[] shapes) => Print(new { obs = "shapes", id = Id(id), model = Id(setup), shapes });

    public static object Sphere(Vector3 centre, float radius) => new { kind = "sphere", origin = V(centre), radius };

    public static object Cylinder(Vector3 foot, float radius, float height) => new { kind = "cylinder", origin = V(foot), radius, height };

    /// <summary>The centre and radius are those of the bounding sphere, in the part's frame.</summary>
    public static object Bsp(uint gfxObj, Vector3 origin, Quaternion rotation, float scale, Vector3 centre, float radius) =>
        new { kind = "bsp", model = Id(gfxObj), origin = V(origin), rotation = Q(rotation), scale, centre = V(centre), radius };

    // One call for each line, so that another thread's output cannot fall inside it.
    private static void Print(object line) => Console.WriteLine("[floodmark] " + JsonSerializer.Serialize(line));

    private static string Id(uint id) => $"0x{id:X8}";

    private static float[] V(Vector3 v) => new[] { v.X, v.Y, v.Z };

    private static float[] Q(Quaternion q) => new[] { q.W, q.X, q.Y, q.Z };
}
