package ai.rondo.benchmark;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** A stream step into the caller's buffers, for JMH's GC profiler. */
@State(Scope.Thread)
public class StreamBenchmark {
  private final StreamStep stream = StreamStep.onNoise();

  /** Takes one step. */
  @Benchmark
  public Object step() {
    return stream.get();
  }
}
