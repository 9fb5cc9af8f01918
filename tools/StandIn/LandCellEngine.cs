using System.Numerics;

/// <summary>
/// Stands in for your engine; delete it once Program.cs calls yours. Every object is a point that
/// nothing blocks or pulls down, listed in the land cell under it, or indoors in the cell that it
/// was put in.
/// </summary>
sealed class LandCellEngine
{
    const float CellSide = 24;
    const int LastColumn = 2039;

    readonly Dictionary<uint, (uint Cell, Vector3 Origin)> places = new();
    readonly Dictionary<uint, (Quaternion Rotation, Vector3 Velocity, uint State)> bodies = new();
    readonly HashSet<uint> loaded = new();

    public LandCellEngine(string folder)
    {
        if (!Directory.Exists(folder)) throw new DirectoryNotFoundException("FLOODMARK_WORLD");
    }

    public void Load(uint landblock) => loaded.Add(landblock >> 16);

    public void Unload(uint landblock) => loaded.Remove(landblock >> 16);

    public void Spawn(uint id, uint setup, float scale, uint state)
    {
        places.Remove(id);
        bodies[id] = (Quaternion.Identity, Vector3.Zero, state);
    }

    public void Place(uint id, uint cell, Vector3 origin, Quaternion? rotation)
    {
        places[id] = IsIndoor(cell) ? (cell, origin) : OnLand(cell, origin);
        if (rotation is Quaternion turned) bodies[id] = bodies[id] with { Rotation = turned };
    }

    public void Move(uint id, Vector3 target)
    {
        if (places.TryGetValue(id, out var place)) Place(id, place.Cell, target, null);
    }

    public void SetVelocity(uint id, Vector3 velocity, Vector3 omega) => bodies[id] = bodies[id] with { Velocity = velocity };

    public void Perform(uint id, uint style, uint command, float speed) { }

    public void Tick(uint id, float dt) => Move(id, places.GetValueOrDefault(id).Origin + bodies[id].Velocity * dt);

    public (uint Cell, Vector3 Origin, Quaternion Rotation, Vector3 Velocity, uint State) Values(uint id)
    {
        var (place, body) = (places.GetValueOrDefault(id), bodies[id]);
        return (place.Cell, place.Origin, body.Rotation, body.Velocity, body.State);
    }

    public void Withdraw(uint id) => places.Remove(id);

    public void Despawn(uint id)
    {
        places.Remove(id);
        bodies.Remove(id);
    }

    public IEnumerable<uint> Cells(uint id)
    {
        if (places.TryGetValue(id, out var place) && loaded.Contains(place.Cell >> 16))
            yield return place.Cell;
    }

    static bool IsIndoor(uint cell) => (cell & 0xFFFF) >= 0x100;

    /// <summary>The land cell under a point of this cell's landblock, and the point in its frame.</summary>
    static (uint, Vector3) OnLand(uint cell, Vector3 origin)
    {
        int blockX = (int)(cell >> 24), blockY = (int)(cell >> 16 & 0xFF);
        int x = Math.Clamp(8 * blockX + (int)MathF.Floor(origin.X / CellSide), 0, LastColumn);
        int y = Math.Clamp(8 * blockY + (int)MathF.Floor(origin.Y / CellSide), 0, LastColumn);
        var shift = new Vector3(x / 8 - blockX, y / 8 - blockY, 0) * 8 * CellSide;
        return ((uint)(x / 8 << 24 | y / 8 << 16 | x % 8 * 8 + y % 8 + 1), origin - shift);
    }
}
