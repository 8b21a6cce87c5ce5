package ai.rondo.internal.plan;

import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Step;
import java.util.ArrayList;
import java.util.List;

/** A recorded run: the steps that depend on input data, in order, and the guards between them. */
final class Recording {
  /** What {@link #replay} returns when every guard held. */
  static final int COMPLETE = -1;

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

    Step step = Step.NONE;
    long flops;
    long nanos;

    Entry(int pc, String label, Ledger ledger) {
      this.pc = pc;
      this.label = label;
      this.ledger = ledger;
    }

    /** Guards the shapes that the late outputs have now, for which what follows is recorded. */
    void watchLateOutputs() {
      after.clear();
      for (Buffer output : lateOutputs) {
        after.add(Guard.sameShape(output));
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

  Recording(RunControl control) {
    this.control = control;
  }

  List<Entry> entries() {
    return entries;
  }

  void add(Entry entry) {
    entries.add(entry);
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
    for (Entry entry : entries) {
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

  /** Runs the steps, and returns {@link #COMPLETE} or the instruction at which to record anew. */
  int replay(boolean timed) {
    int i = 0;
    try {
      for (; i < steps.length; i++) {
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
