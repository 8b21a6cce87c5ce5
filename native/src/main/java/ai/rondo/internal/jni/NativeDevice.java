package ai.rondo.internal.jni;

import ai.rondo.internal.kernel.Device;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.kernel.Workers;
import java.lang.ref.Reference;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One workspace's tapes: that of its caller, and one for each thread of the pool that helps. */
final class NativeDevice implements Device {
  private final Pages pages;
  private final Runnable checkCancelled;
  private final @Nullable Tape[] tapes = new Tape[Workers.numbers()];

  NativeDevice(Pages pages, Runnable checkCancelled) {
    this.pages = pages;
    this.checkCancelled = checkCancelled;
  }

  /** Returns the current thread's tape. */
  Tape tape() {
    int thread = Workers.current();
    Tape tape = tapes[thread];
    if (tape == null) {
      tape = new Tape(pages, checkCancelled);
      tapes[thread] = tape;
    }
    return tape;
  }

  @Override
  public Region allocate(int length) {
    return new NativeRegion(pages, pages.take((long) Float.BYTES * length), length, this);
  }

  @Override
  public void flush() {
    Tape tape = tapes[Workers.current()];
    if (tape != null) {
      tape.flush();
    }
  }

  @Override
  public void discard() {
    for (Tape tape : tapes) {
      if (tape != null) {
        tape.discard();
        tape.release();
      }
    }
  }

  @Override
  public @Nullable Commands record(Runnable step) {
    return tape().record(step);
  }

  @Override
  public Replay join(List<Commands> steps) {
    return new Joined(steps);
  }

  private final class Joined implements Replay {
    /** Keeps the pages that the commands name alive. */
    private final List<Commands> steps;

    private final int[] ends;
    private @Nullable Page code;

    Joined(List<Commands> steps) {
      this.steps = List.copyOf(steps);
      long total = 0;
      for (Commands step : steps) {
        total += ((Tape.Recorded) step).words().length;
      }
      Page page = pages.take(Integer.BYTES * total);
      IntBuffer words = page.bytes.asIntBuffer();
      List<Integer> cuts = new ArrayList<>();
      long work = 0;
      for (Commands step : steps) {
        Tape.Recorded recorded = (Tape.Recorded) step;
        for (int cut : recorded.cuts()) {
          cuts.add(words.position() + cut);
          work = 0;
        }
        words.put(recorded.words());
        work += recorded.work();
        if (work >= Tape.CALL_WORK) {
          cuts.add(words.position());
          work = 0;
        }
      }
      cuts.add(words.position());
      ends = new int[cuts.size()];
      for (int i = 0; i < ends.length; i++) {
        ends[i] = cuts.get(i);
      }
      code = page;
    }

    @Override
    public void run() {
      long address = Objects.requireNonNull(code, "the commands were released").address;
      try {
        Tape.execute(address, ends[0]);
        for (int i = 1; i < ends.length; i++) {
          checkCancelled.run();
          Tape.execute(address + (long) Integer.BYTES * ends[i - 1], ends[i] - ends[i - 1]);
        }
      } finally {
        Reference.reachabilityFence(steps);
        Reference.reachabilityFence(this);
      }
    }

    @Override
    public void release() {
      if (code != null) {
        pages.give(code);
      }
      code = null;
    }
  }
}
