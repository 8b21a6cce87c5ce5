package ai.rondo.internal.plan;

import ai.rondo.internal.kernel.Device;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Step;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A recorded run: the steps that depend on input data, in order, and the guards between them. */
final class Recording {
  /** What {@link #replay} returns when every guard held. */
  static final int COMPLETE = -1;

  /** Roughly what an entry, its step and its buffers take beside their elements. */
  private static final int ENTRY_BYTES = 600;

  /** What one instruction left on the recording. */
  static final class Entry {
    final int pc;
    final String label;
    final Ledger ledger;

    /** Bring inputs to the side on which the node computes, before anything else. */
    final List<Step> transfers = new ArrayList<>(0);

    /** Checked before the step; if one fails, this instruction is prepared again. */
    final List<Guard> before = new ArrayList<>(0);

    /** Checked after the step; if one fails, the following instructions are. */
    final List<Guard> after = new ArrayList<>(0);

    /** The outputs whose shapes only the step knows. */
    final List<Buffer> lateOutputs = new ArrayList<>(0);

    /**
     * What may hold a run's data and needs no guard: late outputs that nothing reads, and strings.
     */
    final List<Buffer> unguarded = new ArrayList<>(0);

    final List<BodyRunner> bodies = new ArrayList<>(0);

    Step step = Step.NONE;

    /** What the back end replays in place of a step. */
    Device.@Nullable Commands commands;

    long flops;
    long nanos;

    Entry(int pc, String label, Ledger ledger) {
      this.pc = pc;
      this.label = label;
      this.ledger = ledger;
    }

    /**
     * Returns the step's operations, with those that its bodies have counted since the last call.
     */
    long takeFlops() {
      return flops + bodies.stream().mapToLong(BodyRunner::takeFlops).sum();
    }

    /** Guards the shapes that the late outputs have now, for which what follows is recorded. */
    void watchLateOutputs() {
      after.clear();
      for (Buffer output : lateOutputs) {
        after.add(Guard.sameShape(output));
      }
    }

    /** Keeps the outputs of a step that will not run again, and nothing else of it. */
    void keepResults() {
      lateOutputs.forEach(HeldSequences::detach);
      lateOutputs.clear();
      unguarded.clear();
      bodies.clear();
    }

    private boolean mayHoldRunData() {
      return !lateOutputs.isEmpty() || !unguarded.isEmpty() || !bodies.isEmpty();
    }

    private void letGo() {
      HeldSequences.forget(lateOutputs);
      HeldSequences.forget(unguarded);
      for (int i = 0; i < bodies.size(); i++) {
        bodies.get(i).letGo();
      }
    }

    boolean isGuarded() {
      return !before.isEmpty() || !after.isEmpty();
    }
  }

  private final RunControl control;
  private final List<Entry> entries = new ArrayList<>();

  private Playlist playlist;

  /** The entries that {@link #letGo} has to visit. */
  private final List<Entry> holders = new ArrayList<>(0);

  Recording(RunControl control) {
    this.control = control;
    this.playlist = new Playlist(entries, true, control);
  }

  List<Entry> entries() {
    return entries;
  }

  void add(Entry entry) {
    entries.add(entry);
    entry.ledger.addOverhead(ENTRY_BYTES);
  }

  /** Drops the entries of this instruction and all later ones. */
  void truncate(int pc) {
    while (!entries.isEmpty() && entries.get(entries.size() - 1).pc >= pc) {
      Entry entry = entries.remove(entries.size() - 1);
      for (BodyRunner body : entry.bodies) {
        body.release();
      }
      entry.ledger.clear();
    }
  }

  /** Makes the entries ready for replay; for a profile, each by itself. */
  void seal(boolean joins) {
    holders.clear();
    for (Entry entry : entries) {
      if (entry.mayHoldRunData()) {
        holders.add(entry);
      }
    }
    playlist.release();
    playlist = new Playlist(entries, joins, control);
  }

  /**
   * Gives the back end's memory back, that of the bodies too. Nothing can be replayed after this.
   */
  void release() {
    truncate(0);
    playlist.release();
  }

  /** Lets go of the last run's sequences, and of the values that bodies captured. */
  void letGo() {
    for (int i = 0; i < holders.size(); i++) {
      holders.get(i).letGo();
    }
  }

  /** Runs the steps, and returns {@link #COMPLETE} or the instruction at which to record anew. */
  int replay(boolean timed) {
    return playlist.play(timed);
  }

  /**
   * Runs only steps that come before an instruction, and returns the instruction at which to record
   * anew. That is one with an entry, as the given one may lie in a branch that was not taken.
   */
  int replayBefore(int pc) {
    int resumeAt = 0;
    for (int i = 0; i < entries.size() && entries.get(i).pc <= pc; i++) {
      resumeAt = entries.get(i).pc;
    }
    return playlist.playBefore(resumeAt);
  }
}
