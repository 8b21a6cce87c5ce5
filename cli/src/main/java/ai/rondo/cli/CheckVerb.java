package ai.rondo.cli;

import ai.rondo.Precision;
import ai.rondo.RunOptions;
import ai.rondo.Session;
import ai.rondo.SessionOptions;
import ai.rondo.conformance.Comparison;
import ai.rondo.conformance.CrossCheck;
import ai.rondo.conformance.Engine;
import ai.rondo.conformance.SeededInputs;
import ai.rondo.conformance.Tolerance;
import ai.rondo.error.RondoException;
import ai.rondo.graph.Model;
import ai.rondo.internal.kernel.WarmUp;
import ai.rondo.internal.timing.Latency;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Value;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.cli.Option;

/** {@code rondo check}. */
final class CheckVerb {
  // The most time for the JIT compiler, and the time for measuring the gain of a precision.
  private static final Duration WARM_UP = Duration.ofSeconds(3);
  private static final Duration TIMING = Duration.ofMillis(500);

  private static final List<Option> OPTIONS =
      Verb.join(
          InputArguments.SEEDED,
          List.of(
              Verb.option(
                  "rtol", "X", "the relative tolerance (default: 1e-3, or 1e-2 for float16)"),
              Verb.option(
                  "atol", "X", "the absolute tolerance (default: 1e-4, or 2e-3 for float16)")),
          SessionArguments.OPTIONS);

  static final Verb VERB =
      new Verb(
          "check",
          "MODEL [--input NAME=FILE]... [options]",
          "Runs a model on Rondo and on onnxruntime, and compares the outputs. With --precision, it"
              + " also gives the error and the gain against float.",
          OPTIONS,
          CheckVerb::run);

  private CheckVerb() {}

  private static int run(Arguments arguments, Terminal terminal) {
    Model model = ModelFiles.read(arguments.paths("MODEL").get(0));
    Tolerance usual = Comparisons.tolerance(model);
    Tolerance tolerance =
        new Tolerance(
            arguments.real("rtol", usual.relative()), arguments.real("atol", usual.absolute()));
    SessionOptions options = SessionArguments.parse(arguments);
    SessionOptions inFloat = options.withPrecision(Precision.FLOAT);
    Session session = Session.open(model, inFloat);
    boolean rounds = options.precision() != Precision.FLOAT;
    Session chosen = rounds ? Session.open(model, options) : session;
    SeededInputs source = InputArguments.seeded(model, arguments, terminal);
    Map<String, Value> inputs;
    Map<String, ? extends Value> actual;
    Map<String, ? extends Value> expected;
    // The reference judges the seeded inputs, so that a fault in Rondo cannot steer round itself.
    try (Engine.Instance reference = CrossCheck.reference().load(model)) {
      inputs = source.draw(model, reference);
      actual = session.runValues(inputs, RunOptions.defaults());
      expected = reference.run(inputs);
    }
    Map<String, Comparison> outputs = tolerance.compare(actual, expected);
    Comparisons.noteRandomness(model, inputs, terminal);
    terminal.print("kernels: " + chosen.kernels());
    InputArguments.print(inputs, arguments, terminal);
    terminal.print(rounds ? "outputs in float" : "outputs");
    Comparisons.print(outputs, actual, "error", terminal);
    String limits =
        String.format(
            Locale.ROOT, "rtol %.1e, atol %.1e", tolerance.relative(), tolerance.absolute());
    if (!Comparisons.allMatch(outputs)) {
      terminal.print(
          divergence(
              new CrossCheck(Engine.rondo(inFloat), CrossCheck.reference(), tolerance),
              model,
              inputs));
      terminal.print("Rondo differs from onnxruntime (" + limits + ")");
      return Verb.MISMATCH;
    }
    terminal.print(
        "Rondo agrees with onnxruntime" + (rounds ? " in float (" : " (") + limits + ")");
    if (!rounds) {
      return Verb.SUCCESS;
    }

    List<Runnable> calls =
        List.of(
            () -> chosen.runValues(inputs, RunOptions.defaults()),
            () -> session.runValues(inputs, RunOptions.defaults()));
    WarmUp.untilCompiled(() -> calls.forEach(Runnable::run), WARM_UP);
    List<Latency> times = Latency.measure(calls, TIMING);
    Map<String, Value> rounded = chosen.runValues(inputs, RunOptions.defaults());
    PrecisionReport.print(
        options.precision(),
        rounded,
        actual,
        times.get(0).median(),
        times.get(1).median(),
        terminal);
    // The error is the user's to judge, unless they have said how much they accept.
    if ((arguments.has("rtol") || arguments.has("atol"))
        && !Comparisons.allMatch(tolerance.compare(rounded, expected))) {
      terminal.print(
          "Rondo differs from onnxruntime in %s (%s)"
              .formatted(PrecisionReport.name(options.precision()), limits));
      return Verb.MISMATCH;
    }
    return Verb.SUCCESS;
  }

  private static String divergence(CrossCheck check, Model model, Map<String, Value> inputs) {
    try {
      return check
          .firstDivergence(model, inputs)
          .map(first -> "first node that diverges: " + first)
          .orElse("no node diverges when every intermediate value is an output");
    } catch (RondoException e) {
      return "cannot find the first node that diverges: " + e.getMessage();
    }
  }
}
