package ai.rondo.cli;

import ai.rondo.NodeProfile;
import ai.rondo.Precision;
import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.conformance.Engine;
import ai.rondo.conformance.SeededInputs;
import ai.rondo.error.RondoException;
import ai.rondo.graph.Model;
import ai.rondo.internal.kernel.WarmUp;
import ai.rondo.internal.reference.PinnedRun;
import ai.rondo.internal.timing.Latency;
import ai.rondo.io.ModelFiles;
import ai.rondo.models.Conversions;
import ai.rondo.tensor.Value;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.cli.Option;

/** {@code rondo bench}. */
final class BenchVerb {
  private static final int MOST_PROFILE_RUNS = 1000;
  private static final String PEER = "onnxruntime";

  /**
   * onnxruntime, ready to repeat a run. It reuses its input and output buffers ("pinned") if the
   * model's types allow that.
   */
  private record Rival(Runnable call, Runnable cleanUp) implements AutoCloseable {
    static Rival of(Model model, Map<String, Value> inputs, int threads, Terminal terminal) {
      try {
        PinnedRun pinned = PinnedRun.of(model, inputs, threads);
        terminal.print("onnxruntime is pinned: it reuses direct inputs and outputs");
        return new Rival(pinned, pinned::close);
      } catch (RondoException e) {
        terminal.note("onnxruntime is not pinned, which slows its calls; " + e.getMessage());
        Engine.Instance plain =
            Engine.onnxruntime()
                .withSetup(options -> options.setIntraOpNumThreads(threads))
                .withoutGuards()
                .load(model);
        return new Rival(() -> plain.run(inputs), plain::close);
      }
    }

    @Override
    public void close() {
      cleanUp.run();
    }
  }

  private static final List<Option> OPTIONS =
      Verb.join(
          List.of(
              Verb.option("seconds", "X", "how long to measure (default: 3)"),
              Verb.option(
                  "warm-up", "SECONDS", "the longest wait for the JIT compiler (default: 20)"),
              Verb.option("top", "N", "how many of the slowest nodes to list (default: 15)")),
          InputArguments.SEEDED,
          SessionArguments.OPTIONS);

  static final Verb VERB =
      new Verb(
          "bench",
          "MODEL [options]",
          "Measures latency beside pinned onnxruntime, on one thread by default, and profiles each"
              + " node.",
          OPTIONS,
          BenchVerb::run);

  private BenchVerb() {}

  private static int run(Arguments arguments, Terminal terminal) {
    int threads = arguments.integer("threads", 1, 1);
    int top = arguments.integer("top", 15, 0);
    Duration time = arguments.seconds("seconds", 3);
    Duration warmUp = arguments.seconds("warm-up", 20);
    Model model = ModelFiles.read(arguments.paths("MODEL").get(0));
    SessionOptions options = SessionArguments.parse(arguments).withThreads(threads);
    boolean rounds = options.precision() != Precision.FLOAT;
    Session session = Session.open(model, options);
    Session inFloat =
        rounds ? Session.open(model, options.withPrecision(Precision.FLOAT)) : session;
    Engine.Instance rondo = values -> session.runValues(values, RunOptions.defaults());
    SeededInputs source = InputArguments.seeded(model, arguments, terminal);
    Map<String, Value> inputs = source.draw(model, rondo);
    Map<String, ? extends Value> outputs = inFloat.runValues(inputs, RunOptions.defaults());
    terminal.print("kernels: " + session.kernels());
    InputArguments.print(inputs, arguments, terminal);

    List<Runnable> calls = new ArrayList<>(List.of(() -> rondo.run(inputs)));
    List<String> names = new ArrayList<>(List.of("Rondo"));
    if (rounds) {
      calls.add(() -> inFloat.runValues(inputs, RunOptions.defaults()));
      names.add("Rondo in float");
    }
    Rival rival = null;
    boolean agree = true;
    try {
      // Some inputs make onnxruntime abort the JVM. A run with checks against them comes first,
      // since the timed run has none.
      Model portable = Conversions.portable(model);
      agree =
          Comparisons.allMatch(
              Comparisons.tolerance(model)
                  .compare(outputs, Engine.onnxruntime().run(portable, inputs)));
      rival = Rival.of(portable, inputs, threads, terminal);
    } catch (RondoException e) {
      terminal.note("timing Rondo alone; " + e.getMessage());
    }
    List<Latency> latencies;
    try (Rival loaded = rival) {
      if (loaded != null) {
        calls.add(loaded.call());
        names.add(PEER);
      }
      if (!WarmUp.untilCompiled(() -> calls.forEach(Runnable::run), warmUp)) {
        terminal.note("the JIT compiler was still busy; a longer --warm-up may give better times");
      }
      latencies = Latency.measure(calls, time);
    }
    int runs = Math.min(MOST_PROFILE_RUNS, 1 + latencies.get(0).calls() / 4);
    List<NodeProfile> profile = session.profile(inputs, runs);
    printLatencies(
        names, latencies, profile.stream().mapToLong(NodeProfile::flops).sum(), threads, terminal);
    if (rounds) {
      PrecisionReport.print(
          options.precision(),
          rondo.run(inputs),
          outputs,
          latencies.get(0).median(),
          latencies.get(1).median(),
          terminal);
    }
    printProfile(profile, top, terminal);
    if (!agree) {
      terminal.print("The outputs differ from onnxruntime's; \"rondo check\" shows where");
    }
    return agree ? Verb.SUCCESS : Verb.MISMATCH;
  }

  private static void printLatencies(
      List<String> names, List<Latency> latencies, long flops, int threads, Terminal terminal) {
    List<List<String>> rows =
        new ArrayList<>(List.of(List.of("", "median", "99th percentile", "GFLOP/s", "calls")));
    for (int i = 0; i < latencies.size(); i++) {
      Latency latency = latencies.get(i);
      rows.add(
          List.of(
              names.get(i),
              Latency.format(latency.median()),
              Latency.format(latency.percentile99()),
              rate(flops, latency.median()),
              Integer.toString(latency.calls())));
    }
    terminal.print("latency on " + threads + (threads == 1 ? " thread" : " threads"));
    terminal.table(rows);
    if (names.contains(PEER)) {
      terminal.print(
          String.format(
              Locale.ROOT,
              "speed-up: %.2fx (onnxruntime's median over Rondo's)",
              latencies.get(names.indexOf(PEER)).median() / latencies.get(0).median()));
    }
  }

  private static void printProfile(List<NodeProfile> profile, int top, Terminal terminal) {
    double total = Math.max(1, profile.stream().mapToLong(NodeProfile::nanos).sum());
    List<List<String>> rows =
        new ArrayList<>(
            List.of(List.of("share", "time", "GFLOP/s", "operator", "node", "outputs")));
    profile.stream()
        .sorted(Comparator.comparingLong(NodeProfile::nanos).reversed())
        .limit(top)
        .forEach(
            node ->
                rows.add(
                    List.of(
                        String.format(Locale.ROOT, "%.1f%%", 100 * node.nanos() / total),
                        Latency.format((double) node.nanos()),
                        rate(node.flops(), (double) node.nanos()),
                        node.precision() == Precision.FLOAT
                            ? node.operator()
                            : node.operator() + " in " + PrecisionReport.name(node.precision()),
                        node.node(),
                        node.outputs())));
    terminal.print("slowest " + (rows.size() - 1) + " of " + profile.size() + " nodes");
    terminal.table(rows);
  }

  private static String rate(long flops, double nanos) {
    return flops == 0 ? "" : String.format(Locale.ROOT, "%.2f", flops / Math.max(1, nanos));
  }
}
