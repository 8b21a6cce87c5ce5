package ai.rondo.internal.stream;

/** How a value relates to the stream's time. A value that has nothing to do with it has none. */
sealed interface Timing {
  /** It varies with time along an axis that cannot be told without shapes. */
  Timing UNTRACKED = new Untracked();

  /** It sums up all time so far, as a final state or a last step does. */
  Timing SUMMARY = new Summary();

  /** One of its axes is time. */
  record Along(int axis, int rank) implements Timing {
    /** Returns whether an axis, which may count from the end, is this one. */
    boolean is(long given) {
      return given == axis || given == axis - rank;
    }

    /** Returns the same axis after broadcasting to at least this rank. */
    Along broadcast(int otherRank) {
      return otherRank <= rank ? this : new Along(axis + otherRank - rank, otherRank);
    }
  }

  /** See {@link #UNTRACKED}. */
  record Untracked() implements Timing {}

  /** See {@link #SUMMARY}. */
  record Summary() implements Timing {}
}
