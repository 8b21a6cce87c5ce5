package ai.rondo.cli;

import ai.rondo.graph.Model;
import ai.rondo.internal.file.AtomicFile;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.inspect.FullGradient;
import ai.rondo.io.ModelFiles;
import ai.rondo.models.Conversions;
import ai.rondo.training.Gradients;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.cli.Option;

/** {@code rondo convert}. */
final class ConvertVerb {
  private static final Option PORTABLE =
      Verb.flag("portable", "lower ai.rondo nodes and layout=1 to what any runtime runs");

  private static final Option QUANTIZE =
      Verb.flag("quantize", "store weights as bytes, for onnxruntime too, and report the error");

  private static final List<Option> REWRITES =
      List.of(
          Verb.flag("streaming", "expose recurrent states and past frames as inputs and outputs"),
          Verb.flag("fuse", "make one node of each spelled-out cell and weight norm"),
          PORTABLE,
          Verb.flag("fold", "compute what depends on constants alone"),
          QUANTIZE);

  private static final Option GRADIENTS =
      Verb.flag(
          "gradients",
          "add the backward pass: an input seed_Y for each output, and outputs grad_X");

  private static final List<Option> GRADIENT_CHOICES =
      List.of(
          Verb.option("of", "A,B", "gradients: the outputs to seed (default: all)"),
          Verb.option(
              "by", "A,B", "gradients: the inputs and weights to take them by (default: all)"));

  private static final List<Option> OPTIONS =
      Verb.join(
          ImportArguments.OPTIONS,
          REWRITES,
          List.of(
              Verb.flag("any-error", "quantize: write the model however large its error"),
              GRADIENTS),
          GRADIENT_CHOICES,
          InputArguments.SEEDED);

  static final Verb VERB =
      new Verb(
          "convert",
          "IN OUT [options]",
          "Imports a PyTorch, NumPy or Keras file, or rewrites a model and compares the two.",
          OPTIONS,
          ConvertVerb::run);

  private ConvertVerb() {}

  private static int run(Arguments arguments, Terminal terminal) {
    List<Path> paths = arguments.paths("IN", "OUT");
    if (ImportArguments.isMistakenOutput(paths.get(1))) {
      throw new UsageException("OUT is " + paths.get(1) + ", expected the name of an ONNX model");
    }
    boolean imports = ImportArguments.isSource(paths.get(0));
    boolean rewrites =
        (!imports && !arguments.has("gradients")) || arguments.firstGiven(REWRITES).isPresent();
    if (!imports) {
      ImportArguments.refuseAll(arguments);
    }
    if (!rewrites) {
      arguments.refuse(
          InputArguments.SEEDED, "is for the comparison after a rewrite, and there is none");
    }
    arguments.onlyWith(arguments.has("quantize"), "any-error", "--quantize");
    if (arguments.has("gradients")) {
      arguments.refuse(
          List.of(PORTABLE), "cannot go with --gradients, whose nodes have no standard form");
      arguments.refuse(List.of(QUANTIZE), "cannot go with --gradients, since rounding has none");
    } else {
      arguments.refuse(GRADIENT_CHOICES, "needs --gradients");
    }
    Model before =
        imports
            ? ImportArguments.read(paths.get(0), arguments, terminal)
            : ModelFiles.read(paths.get(0));
    Model exposed = arguments.has("streaming") ? Conversions.exposeStates(before) : before;
    Model after = rewrite(exposed, arguments, terminal);
    byte[] bytes = ModelFiles.toBytes(after);
    if (rewrites
        && !RewriteReport.print(before, exposed, ModelFiles.read(bytes), arguments, terminal)) {
      terminal.print("the outputs differ, so " + paths.get(1) + " is not written");
      return Verb.MISMATCH;
    }
    if (arguments.has("quantize")) {
      Model quantized = Conversions.quantize(after);
      bytes = ModelFiles.toBytes(quantized);
      if (!QuantizeReport.print(after, ModelFiles.read(bytes), arguments, terminal)
          && !arguments.has("any-error")) {
        terminal.print(
            "an output is too far off, so "
                + paths.get(1)
                + " is not written; measure on real inputs with --input, or give --any-error");
        return Verb.MISMATCH;
      }
      after = quantized;
    }
    if (arguments.has("gradients")) {
      after = withGradients(after, arguments);
      bytes = ModelFiles.toBytes(after);
    }
    AtomicFile.write(paths.get(1), bytes);
    terminal.print("wrote " + paths.get(1));
    terminal.table(
        Stream.concat(
                Inputs.required(after.graph()).stream()
                    .map(input -> List.of("input", input.name(), input.type().toString())),
                after.graph().outputs().stream()
                    .map(output -> List.of("output", output.name(), output.type().toString())))
            .toList());
    return Verb.SUCCESS;
  }

  private static Model rewrite(Model source, Arguments arguments, Terminal terminal) {
    Model model = Conversions.withPortableFunctions(source);
    if (arguments.has("fuse")) {
      Model fused = Conversions.fuseWeightNorm(Conversions.raiseCells(model));
      if (fused.equals(model)) {
        terminal.note(
            "there is no cell or weight normalisation to fuse; an exporter may have done so"
                + " already");
      }
      model = fused;
    }
    model = arguments.has("portable") ? Conversions.portable(model) : model;
    return arguments.has("fold") ? Conversions.foldConstants(model) : model;
  }

  /** Adds the backward pass, by default of every output and by every input and weight. */
  private static Model withGradients(Model model, Arguments arguments) {
    return Gradients.of(
            model,
            arguments.has("of") ? arguments.list("of") : FullGradient.outputs(model),
            arguments.has("by") ? arguments.list("by") : FullGradient.sources(model))
        .model();
  }
}
