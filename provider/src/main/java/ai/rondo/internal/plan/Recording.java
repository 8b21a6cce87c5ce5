package ai.rondo.internal.plan;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Step;
import java.util.ArrayList;
import java.util.List;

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

    /** Checked before the step; if one fails, this instruction is prepared again. */
    final List<Guard> before = new ArrayList<>(0);

    /** Checked after the step; if one fails, the following instructions are. */
    private final List<Guard> after = new ArrayList<>(0);

    /** The outputs whose shapes only the step knows. */
    final List<Buffer> lateOutputs = new ArrayList<>(0);

    /**
     * What may hold a run's data and needs no guard: late outputs that nothing reads, and strings.
     */
    final List<Buffer> unguarded = new ArrayList<>(0);

    final List<BodyRunner> bodies = new ArrayList<>(0);

    Step step = Step.NONE;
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

    private boolean isGuarded() {
      return !before.isEmpty() || !after.isEmpty();
    }
  }

  private final RunControl control;
  private final List<Entry> entries = new ArrayList<>();

  // The entries with work to do, flattened so that the replay loop touches little memory.
  private Entry[] active = {};
  private Step[] steps = {};
  private boolean[] guarded = {};

  /** The entries that {@link #letGo} has to visit. */
  private final List<Entry> holders = new ArrayList<>(0);

  Recording(RunControl control) {
    this.control = control;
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
      entries.remove(entries.size() - 1).ledger.clear();
    }
  }

  /** Makes the entries ready for replay. */
  void seal() {
    List<Entry> working = new ArrayList<>();
    holders.clear();
    for (Entry entry : entries) {
      if (entry.mayHoldRunData()) {
        holders.add(entry);
      }
      if (entry.step != Step.NONE || entry.isGuarded()) {
        working.add(entry);
      }
    }
    active = working.toArray(new Entry[0]);
    steps = new Step[active.length];
    guarded = new boolean[active.length];
    for (int i = 0; i < active.length; i++) {
      steps[i] = active[i].step;
      guarded[i] = active[i].isGuarded();
    }
  }

  /** Lets go of the last run's sequences, and of the values that bodies captured. */
  void letGo() {
    for (int i = 0; i < holders.size(); i++) {
      holders.get(i).letGo();
    }
  }

  /** Runs the steps, and returns {@link #COMPLETE} or the instruction at which to record anew. */
  int replay(boolean timed) {
    return replay(steps.length, timed);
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
    int count = 0;
    while (count < active.length && active[count].pc < resumeAt) {
      count++;
    }
    int stoppedAt = replay(count, false);
    return stoppedAt == COMPLETE ? resumeAt : stoppedAt;
  }

  private int replay(int count, boolean timed) {
    int i = 0;
    try {
      for (; i < count; i++) {
        control.checkCancelled();
        if (guarded[i] && !allHold(active[i].before)) {
          return active[i].pc;
        }
        long start = timed ? System.nanoTime() : 0;
        steps[i].run();
        if (timed) {
          active[i].nanos += System.nanoTime() - start;
        }
        if (guarded[i] && !allHold(active[i].after)) {
          active[i].watchLateOutputs();
          return active[i].pc + 1;
        }
      }
      return COMPLETE;
    } catch (RuntimeException | OutOfMemoryError e) {
      throw Failures.at(active[i].label, e);
    }
  }

  private static boolean allHold(List<Guard> guards) {
    for (int i = 0; i < guards.size(); i++) {
      if (!guards.get(i).holds()) {
        return false;
      }
    }
    return true;
  }
}
