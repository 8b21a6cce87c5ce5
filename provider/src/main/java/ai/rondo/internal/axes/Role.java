package ai.rondo.internal.axes;

/** How a value relates to the axis that a {@link Trace} follows. The words are those for time. */
public sealed interface Role {
  /** The roles of values that don't have the axis. */
  enum Plain implements Role {
    /** It is the same for every chunk. */
    CONSTANT,
    /** It describes all frames so far, as a final state or a last step does. */
    SUMMARY,
    /** It follows from the length of a chunk, or from positions within it. */
    LENGTH,
    /** It is the number of frames of each row, as the caller gives it with each chunk. */
    ROW_LENGTHS,
    /** The analysis cannot tell. */
    UNKNOWN
  }

  /**
   * It has the axis. Padding makes it longer than the chunk. The lead and trail have a meaning only
   * if the trace is {@linkplain Trace#isSteady steady}.
   *
   * @param lead the number of frames in front of the chunk's own, which belong to earlier chunks
   * @param trail the number of frames behind them, which are right only once later chunks are known
   * @param repeated whether all frames are alike, having been made by repeating something
   */
  record Frames(Place place, long lead, long trail, boolean repeated) implements Role {
    static Frames at(Place place) {
      return new Frames(place, 0, 0, false);
    }

    Frames movedTo(Place other) {
      return new Frames(other, lead, trail, repeated);
    }

    /** Returns whether the value has exactly the frames of the chunk. */
    public boolean isAligned() {
      return lead == 0 && trail == 0;
    }
  }
}
