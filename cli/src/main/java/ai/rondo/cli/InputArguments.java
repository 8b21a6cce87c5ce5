package ai.rondo.cli;

import ai.rondo.conformance.SeededInputs;
import ai.rondo.data.Windowing;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.feed.InputFiles;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.inspect.Scale;
import ai.rondo.internal.ports.Ports;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.cli.Option;

/** The options that give a model its inputs: from files, or seeded. */
final class InputArguments {
  private static final List<Option> OWN =
      List.of(
          Verb.reads(
              "input",
              "NAME=FILE",
              "feed an input from a .npy, .pb or .csv file; repeat for each input"),
          Verb.option(
              "shape",
              "NAME=2,3",
              "the shape of an input, in place of its file's or a guessed one"));

  /** For verbs that need every input from a file. */
  static final List<Option> FILES = Verb.join(OWN, CsvArguments.OPTIONS);

  /** For verbs that invent the inputs that are not given. */
  static final List<Option> SEEDED =
      Verb.join(
          OWN,
          List.of(
              Verb.option("dim", "SYMBOL=N", "the size of a symbolic dimension in seeded inputs"),
              Verb.option("seed", "N", "the seed for inputs that are not given (default: 0)")),
          CsvArguments.OPTIONS);

  private InputArguments() {}

  /** Reads the inputs that are given as files. */
  static Map<String, Value> files(Model model, Arguments arguments, Terminal terminal) {
    InputFiles reader =
        new InputFiles(
            Ports.of(model),
            CsvArguments.parse(arguments, terminal),
            terminal::note,
            Windowing.of(model));
    Map<String, String> files = arguments.pairs("input");
    if (arguments.firstGiven(CsvArguments.OPTIONS).isPresent()
        && files.entrySet().stream()
            .noneMatch(file -> isTableOfNumbers(declared(model, file.getKey()), file.getValue()))) {
      throw new UsageException("a CSV option is given, but no input is a .csv file of numbers");
    }
    Map<String, int[]> shapes = shapes(arguments);
    shapes.keySet().forEach(name -> declared(model, name));
    Map<String, Value> values = new LinkedHashMap<>();
    files.forEach(
        (name, file) ->
            values.put(
                name,
                reader.read(
                    Arguments.toPath(file),
                    declared(model, name),
                    Optional.ofNullable(shapes.get(name)))));
    files.forEach(
        (name, file) -> {
          if (InputFiles.isCsv(Arguments.toPath(file))
              && values.get(name) instanceof Tensor table) {
            Scale.checkInput(model, name, table, terminal::note);
          }
        });
    return values;
  }

  /** Reads the inputs that are given as files, and says how to invent the rest. */
  static SeededInputs seeded(Model model, Arguments arguments, Terminal terminal) {
    SeededInputs source = SeededInputs.of(arguments.integer("seed", 0, 0));
    for (Map.Entry<String, String> size : arguments.pairs("dim").entrySet()) {
      source = source.withDimension(size.getKey(), Arguments.toInteger("dim", size.getValue(), 0));
    }
    for (Map.Entry<String, int[]> shape : shapes(arguments).entrySet()) {
      source = source.withShape(shape.getKey(), shape.getValue());
    }
    for (Map.Entry<String, Value> input : files(model, arguments, terminal).entrySet()) {
      source = source.withInput(input.getKey(), input.getValue());
    }
    return source;
  }

  /** Returns whether the user has said anything of the inputs but their seed. */
  static boolean areChosen(Arguments arguments) {
    return arguments.has("input") || arguments.has("shape") || arguments.has("dim");
  }

  /** Prints each input's shape, and whether it was invented. */
  static void print(Map<String, Value> inputs, Arguments arguments, Terminal terminal) {
    Set<String> given = arguments.pairs("input").keySet();
    terminal.print("inputs");
    terminal.table(
        inputs.entrySet().stream()
            .map(
                input ->
                    List.of(
                        input.getKey(),
                        input.getValue().toString(),
                        given.contains(input.getKey()) ? "from its file" : "seeded"))
            .toList());
  }

  private static Map<String, int[]> shapes(Arguments arguments) {
    Map<String, int[]> shapes = new HashMap<>();
    arguments
        .pairs("shape")
        .forEach(
            (name, shape) ->
                shapes.put(
                    name,
                    Arrays.stream(shape.split("[,x]", -1))
                        .mapToInt(size -> Arguments.toInteger("shape", size.strip(), 0))
                        .toArray()));
    return shapes;
  }

  private static boolean isTableOfNumbers(ValueInfo input, String file) {
    return InputFiles.isCsv(Arguments.toPath(file))
        && !(input.type() instanceof ValueType.OfTensor type
            && type.elementType() == ElementType.STRING);
  }

  private static ValueInfo declared(Model model, String name) {
    return Inputs.named(model.graph().inputs(), name);
  }
}
