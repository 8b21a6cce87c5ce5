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
  public void runLive(Runnable part) {
    Tape recording = tape();
    if (!recording.isRecording()) {
      part.run();
      return;
    }
    recording.cut(
        () -> {
          part.run();
          flush();
        });
    Tape aside = new Tape(pages, checkCancelled);
    tapes[Workers.current()] = aside;
    try {
      part.run();
      aside.flush();
    } finally {
      aside.release();
      tapes[Workers.current()] = recording;
    }
  }

  @Override
  public Replay join(List<Commands> steps) {
    return new Joined(steps);
  }

  private final class Joined implements Replay {
    /** Keeps the pages that the commands name alive. */
    private final List<Commands> steps;

    private final Tape.Cut[] cuts;
    private final int length;
    private @Nullable Page code;

    Joined(List<Commands> steps) {
      this.steps = List.copyOf(steps);
      long total = 0;
      for (Commands step : steps) {
        total += ((Tape.Recorded) step).words().length;
      }
      Page page = pages.take(Integer.BYTES * total);
      IntBuffer words = page.bytes.asIntBuffer();
      List<Tape.Cut> all = new ArrayList<>();
      long work = 0;
      for (Commands step : steps) {
        Tape.Recorded recorded = (Tape.Recorded) step;
        for (Tape.Cut cut : recorded.cuts()) {
          all.add(new Tape.Cut(words.position() + cut.words(), cut.action()));
          work = 0;
        }
        words.put(recorded.words());
        work += recorded.work();
        if (work >= Tape.CALL_WORK) {
          all.add(new Tape.Cut(words.position(), checkCancelled));
          work = 0;
        }
      }
      cuts = all.toArray(new Tape.Cut[0]);
      length = words.position();
      code = page;
    }

    @Override
    public void run() {
      long address = Objects.requireNonNull(code, "the commands were released").address;
      try {
        int done = 0;
        for (Tape.Cut cut : cuts) {
          Library.execute(address + (long) Integer.BYTES * done, cut.words() - done);
          cut.action().run();
          done = cut.words();
        }
        Library.execute(address + (long) Integer.BYTES * done, length - done);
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
