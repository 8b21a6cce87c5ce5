package ai.rondo.internal.plan;

import ai.rondo.internal.kernel.Device;
import ai.rondo.internal.operator.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The work of a {@link Recording}, flattened so that a replay touches little memory. The commands
 * of consecutive entries become one call of the back end, up to the next guard or step in Java.
 */
final class Playlist {
  /** A node with more operations is not joined to others, so that a missed deadline can name it. */
  private static final long LONG_NODE = 1 << 26;

  private final RunControl control;
  private final List<Device.Replay> replays = new ArrayList<>(1);

  // By item: the first entry that it belongs to, its work, and whether that entry's guards go with
  // it.
  private final Recording.Entry[] entries;
  private final Runnable[] work;
  private final boolean[] guarded;
  private int size;

  /** Takes the entries in order. For a profile they are not joined, so that each can be timed. */
  Playlist(List<Recording.Entry> all, boolean joins, RunControl control) {
    this.control = control;
    int most = all.size();
    for (Recording.Entry entry : all) {
      most += entry.transfers.size();
    }
    entries = new Recording.Entry[most];
    work = new Runnable[most];
    guarded = new boolean[most];
    List<Device.Commands> run = new ArrayList<>();
    boolean open = false;
    for (Recording.Entry entry : all) {
      boolean inJava = entry.step != Step.NONE || entry.isGuarded() || !entry.transfers.isEmpty();
      boolean alone = !joins || entry.flops >= LONG_NODE;
      if (inJava || (entry.commands != null && (alone || !open))) {
        close(run);
        for (Step transfer : entry.transfers) {
          add(entry, transfer, false);
        }
        if (entry.step != Step.NONE || entry.commands != null || entry.isGuarded()) {
          add(entry, entry.step, entry.isGuarded());
        }
        open = entry.commands != null && !alone;
      }
      if (entry.commands != null) {
        run.add(entry.commands);
      }
    }
    close(run);
  }

  private void add(Recording.Entry entry, Runnable item, boolean isGuarded) {
    entries[size] = entry;
    work[size] = item;
    guarded[size++] = isGuarded;
  }

  /** Makes a run of commands the work of the last item, which started it. */
  private void close(List<Device.Commands> run) {
    if (!run.isEmpty()) {
      Device.Replay replay = Objects.requireNonNull(control.device).join(run);
      replays.add(replay);
      work[size - 1] = replay;
      run.clear();
    }
  }

  void release() {
    for (Device.Replay replay : replays) {
      replay.release();
    }
  }

  /**
   * Runs all items, and returns {@link Recording#COMPLETE} or the instruction at which to record
   * anew.
   */
  int play(boolean timed) {
    return play(size, timed);
  }

  /**
   * Runs only items that lie wholly before an instruction which has an entry, and returns the
   * instruction at which to record anew.
   */
  int playBefore(int pc) {
    int count = 0;
    while (count < size && entries[count].pc < pc) {
      count++;
    }
    boolean mayReachIt =
        count > 0
            && work[count - 1] instanceof Device.Replay
            && (count == size || entries[count].pc > pc);
    if (mayReachIt) {
      return playBefore(entries[count - 1].pc);
    }
    int stoppedAt = play(count, false);
    return stoppedAt == Recording.COMPLETE ? pc : stoppedAt;
  }

  private int play(int count, boolean timed) {
    int i = 0;
    try {
      for (; i < count; i++) {
        control.checkCancelled();
        if (guarded[i] && !allHold(entries[i].before)) {
          return entries[i].pc;
        }
        long start = timed ? System.nanoTime() : 0;
        work[i].run();
        if (timed) {
          entries[i].nanos += System.nanoTime() - start;
        }
        if (guarded[i] && !allHold(entries[i].after)) {
          entries[i].watchLateOutputs();
          return entries[i].pc + 1;
        }
      }
      return Recording.COMPLETE;
    } catch (RuntimeException | OutOfMemoryError e) {
      throw Failures.at(entries[i].label, e);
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
