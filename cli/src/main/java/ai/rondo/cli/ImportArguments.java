package ai.rondo.cli;

import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.models.Activation;
import ai.rondo.models.StateDictImporter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.commons.cli.Option;

/** The options of {@code rondo convert} that make a model from another library's file. */
final class ImportArguments {
  static final List<Option> OPTIONS =
      List.of(
          Verb.option(
              "prefix",
              "PATH",
              "import: the module's path in a larger checkpoint, such as encoder.rnn"),
          Verb.flag("batch-first", "import: sequences are [N,T,F]"),
          Verb.option(
              "activation",
              "NAME",
              "import: tanh (default) or relu for an RNN; identity (default) or tanh for an SRU"),
          Verb.flag("bidirectional", "import: an SRU has two directions"));

  private ImportArguments() {}

  static boolean isSource(Path file) {
    return isNameOfSource(file);
  }

  static void refuseAll(Arguments arguments) {
    arguments.refuse(OPTIONS, "needs IN to be a .safetensors file");
  }

  static boolean isNameOfSource(Path file) {
    return file.toString().toLowerCase(Locale.ROOT).endsWith(".safetensors");
  }

  static Model read(Path file, Arguments arguments, Terminal terminal) {
    StateDictImporter importer = StateDictImporter.defaults();
    if (arguments.has("prefix")) {
      importer = importer.withPrefix(arguments.text("prefix").orElseThrow());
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
    StateDictImporter.Result result = importer.read(file);
    terminal.print("imported a " + result.model().metadata().description());
    result.unusedKeys().forEach(key -> terminal.print("unused key: " + key));
    noteDefaults(result.model(), arguments, terminal);
    return result.model();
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
