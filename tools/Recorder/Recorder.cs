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
    public static void Start()
    {
        Print(new { ev = "trace", version = 1, landblocks = "explicit" });
        Print(new { obs = "start", reports = new[] { "shapes", "cells" }, owners = new[] { "live" } });
    }

    public static void Load(uint landblock) => Print(new { ev = "load", landblock = Id(landblock) });

    public static void Unload(uint landblock) => Print(new { ev = "unload", landblock = Id(landblock) });

    /// <summary>Makes an object. It enters the world with its first <see cref="Position"/>.</summary>
    public static void Spawn(uint id, uint setup, float scale, uint state, uint? motionTable, bool isCreature)
    {
        Print(new
        {
            ev = "spawn", id = Id(id), setup = Id(setup), scale, state = Id(state),
            motion_table = motionTable is uint table ? Id(table) : null,
            traits = isCreature ? new[] { "creature" } : Array.Empty<string>(),
        });
        Cells(id, Array.Empty<uint>());
    }

    public static void Position(uint id, uint cell, Vector3 origin, Quaternion rotation, uint placement) =>
        Print(new { ev = "position", id = Id(id), cell = Id(cell), origin = V(origin), rotation = Q(rotation), placement });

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
