package ai.rondo.cli;

import ai.rondo.error.RondoException;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.io.ModelFiles;
import ai.rondo.models.Activation;
import ai.rondo.models.KerasImporter;
import ai.rondo.models.StateDictImporter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.cli.Option;

/** The options of {@code rondo convert} that make a model from another library's file. */
final class ImportArguments {
  static final List<Option> OPTIONS =
      List.of(
          Verb.option(
              "prefix",
              "PATH",
              "state dict: the module's path in a larger checkpoint, such as encoder.rnn"),
          Verb.option("embedding", "PATH", "state dict: the nn.Embedding before the module"),
          Verb.option(
              "head",
              "CHAIN",
              "state dict: the layers after the module, such as fc or head.0,relu,head.3"),
          Verb.option(
              "ignore", "A,B", "state dict: modules or keys that are not part of the network"),
          Verb.flag("last-step", "state dict: keep only the last step of the output"),
          Verb.flag("batch-first", "state dict: sequences are [N,T,F]"),
          Verb.option(
              "activation",
              "NAME",
              "state dict: tanh (default) or relu for an RNN; identity (default) or tanh for an"
                  + " SRU"),
          Verb.flag("bidirectional", "state dict: an SRU has two directions"));

  private static final Pattern SOURCE_NAME =
      Pattern.compile("(?i)\\.(safetensors|pth?|npz|keras|h5|hdf5)$");

  /** The key of a tensor that one of PyTorch's optimisers keeps for a parameter. */
  private static final Pattern OPTIMIZER_STATE = Pattern.compile("\\bstate\\.\\d+\\.\\w+$");

  private ImportArguments() {}

  /** Returns whether a file is one to import, or is named like one and is not an ONNX model. */
  static boolean isSource(Path file) {
    return StateDictImporter.recognizes(file)
        || KerasImporter.recognizes(file)
        || (SOURCE_NAME.matcher(file.toString()).find() && !isOnnx(file));
  }

  /** Returns whether OUT looks like a file to import, as when IN and OUT are swapped. */
  static boolean isMistakenOutput(Path file) {
    return file.toString().toLowerCase(Locale.ROOT).endsWith(".safetensors")
        || (Files.isRegularFile(file) && isSource(file));
  }

  private static boolean isOnnx(Path file) {
    try {
      ModelFiles.read(file);
      return true;
    } catch (RondoException e) {
      return false;
    }
  }

  static void refuseAll(Arguments arguments) {
    arguments.refuse(OPTIONS, "needs IN to be a state dict: a .pt, .safetensors or .npz file");
  }

  /** Imports a file, and says what was found and what was left out. */
  static Model read(Path file, Arguments arguments, Terminal terminal) {
    if (!KerasImporter.recognizes(file)) {
      return readStateDict(file, arguments, terminal);
    }
    refuseAll(arguments);
    KerasImporter.Result result = KerasImporter.read(file);
    terminal.print("imported a " + result.model().metadata().description());
    result.notes().forEach(terminal::note);
    return result.model();
  }

  private static Model readStateDict(Path file, Arguments arguments, Terminal terminal) {
    StateDictImporter.Result result = importer(arguments).read(file);
    terminal.print("imported a " + result.model().metadata().description());
    result.unusedKeys().stream()
        .map(key -> OPTIMIZER_STATE.matcher(key).replaceFirst("state.*"))
        .distinct()
        .forEach(key -> terminal.print("unused key: " + key));
    result.notes().forEach(terminal::note);
    noteDefaults(result.model(), arguments, terminal);
    return result.model();
  }

  private static StateDictImporter importer(Arguments arguments) {
    StateDictImporter importer = StateDictImporter.defaults();
    importer = arguments.text("prefix").map(importer::withPrefix).orElse(importer);
    importer = arguments.text("embedding").map(importer::withEmbedding).orElse(importer);
    importer = arguments.text("head").map(importer::withHead).orElse(importer);
    importer = importer.withIgnored(arguments.list("ignore").toArray(String[]::new));
    if (arguments.has("last-step")) {
      importer = importer.withLastStep();
    }
    if (arguments.has("batch-first")) {
      importer = importer.withBatchFirst();
    }
    if (arguments.has("bidirectional")) {
      importer = importer.withBothDirections();
    }
    if (arguments.has("activation")) {
      importer =
          importer.withActivation(
              Activation.valueOf(
                  arguments
                      .choice("activation", "tanh", "relu", "identity")
                      .toUpperCase(Locale.ROOT)));
    }
    return importer;
  }

  /** A wrong default for what the keys don't tell gives a model that runs, and is wrong. */
  private static void noteDefaults(Model model, Arguments arguments, Terminal terminal) {
    List<String> operators = model.graph().nodes().stream().map(Node::opType).toList();
    boolean sru = operators.contains("SRU");
    if (sru && !arguments.has("bidirectional")) {
      terminal.note("the keys do not tell an SRU's directions; without --bidirectional it has one");
    }
    if ((sru || operators.contains("RNN")) && !arguments.has("activation")) {
      terminal.note("the keys do not tell the activation; --activation changes the default");
    }
  }
}
