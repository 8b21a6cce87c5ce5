package ai.rondo.benchmark;

import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Measures each row in a JMH fork of its own.
 *
 * @param models see {@link Rows#all}
 * @param python see {@link Rows#all}
 * @param openVino see {@link Rows#all}
 * @param millis how long our side and one rival are measured for
 * @param warmUpMillis the longest wait for the JIT compiler
 */
record Forks(String models, String python, String openVino, long millis, long warmUpMillis) {
  private static final long TURN_MILLIS = 50;

  Outcome duel(Row row, Column column) {
    int rounds = (int) Math.max(1, millis / (2 * TURN_MILLIS));
    TimeValue turn = TimeValue.milliseconds(TURN_MILLIS);
    RunResult result =
        run(
            fork(DuelBenchmark.class, column, !row.traits().contains(Row.Trait.NO_VECTOR_MODULE))
                .param("row", row.id())
                .param("models", models)
                .param("python", python)
                .param(
                    "openVino",
                    row.rivals().stream().anyMatch(rival -> rival.startsWith(Rows.OPENVINO))
                        ? openVino
                        : "")
                .param("warmUpMillis", Long.toString(warmUpMillis))
                .warmupIterations(row.sides())
                .warmupTime(turn)
                .measurementIterations(row.sides() * rounds)
                .measurementTime(turn));
    return Outcome.of(
        row.rivals(),
        result.getAggregatedResult().getIterationResults().stream()
            .mapToDouble(iteration -> iteration.getPrimaryResult().getScore() / row.repeats())
            .toArray());
  }

  /** Returns the bytes that a warm stream step into the caller's buffers allocates. */
  static double bytesPerStep(Column column) {
    RunResult result =
        run(
            fork(StreamStep.class, column, true)
                .addProfiler(GCProfiler.class)
                .warmupIterations(3)
                .warmupTime(TimeValue.seconds(1))
                .measurementIterations(1)
                .measurementTime(TimeValue.seconds(1)));
    return Objects.requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm"))
        .getScore();
  }

  private static ChainedOptionsBuilder fork(
      Class<?> benchmark, Column column, boolean vectorModule) {
    return new OptionsBuilder()
        .include(benchmark.getName())
        .forks(1)
        .jvm(column.java())
        .jvmArgs(column.flags(vectorModule))
        .mode(Mode.AverageTime)
        .timeUnit(TimeUnit.NANOSECONDS)
        .verbosity(VerboseMode.SILENT)
        .shouldFailOnError(true);
  }

  /** What the forks print goes to standard error, so that standard output is the table alone. */
  private static RunResult run(ChainedOptionsBuilder options) {
    try {
      return new Runner(
              options.build(),
              OutputFormatFactory.createFormatInstance(System.err, VerboseMode.SILENT))
          .runSingle();
    } catch (RunnerException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      Throwable reason = cause.getSuppressed().length > 0 ? cause.getSuppressed()[0] : cause;
      throw reason instanceof RuntimeException thrown ? thrown : new IllegalStateException(reason);
    }
  }
}
