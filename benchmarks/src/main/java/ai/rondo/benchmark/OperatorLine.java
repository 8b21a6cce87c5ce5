package ai.rondo.benchmark;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.conformance.CrossCheck;
import ai.rondo.conformance.Tolerance;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Builds the model for a line of {@code operators.txt}. A line has an operator, perhaps with a
 * label as in {@code Conv/1x1}, and then these words. A {@code |} starts a further node.
 *
 * <pre>
 * f[M,4C]        An input of noise. Without brackets its shape is [1,C,L]. The letter is f for
 *                floats from -1 to 1, w for small ones, p for positive ones, g for those over 1,
 *                i for indices, j for those of int32, b for bool,
 *                u for uint8, s for int8 or t for text.
 * F[M,4C]        The same as a constant.
 * 2  0.5  {1,L}  A constant of int64 or float. u:128 has another type, and ?2 is an input.
 * -  _           An omitted input, and the output of the node before.
 * axis=1         An attribute. (branch), (loop) and (scan) are small subgraphs.
 * >2             The number of outputs, if it isn't 1.
 * ~0.01          The absolute tolerance, if it isn't the usual one.
 * &#64;23            The opset, if it isn't 21.
 * !              onnxruntime lacks the operator.
 * </pre>
 *
 * <p>C, L, M and S are sizes, and 4C is four times C.
 */
final class OperatorLine {
  private static final Map<String, Integer> SMALL = Map.of("C", 8, "L", 16, "M", 16, "S", 4);
  private static final Map<String, Integer> LARGE = Map.of("C", 64, "L", 1024, "M", 256, "S", 32);
  private static final Pattern SIZE = Pattern.compile("(?<=[ ?=,{\\[])(\\d*)([CLMS])(?![\\w\\[])");

  private final Map<String, Tensor> inputs = new LinkedHashMap<>();
  private final Random random = new Random(1);
  private final GraphBuilder graph;
  private List<String> results = List.of();
  private Tolerance tolerance = CrossCheck.DEFAULT_TOLERANCE;

  private OperatorLine(int opset) {
    graph = new GraphBuilder("operator", opset);
  }

  /** Returns a small and a large row for each line. */
  static List<Row> rows() {
    try (InputStream in = OperatorLine.class.getResourceAsStream("operators.txt")) {
      return new String(Objects.requireNonNull(in).readAllBytes(), StandardCharsets.UTF_8)
          .lines()
          .filter(line -> !line.startsWith("#"))
          .flatMap(line -> Stream.of(row(line, "small", SMALL), row(line, "large", LARGE)))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Row row(String line, String size, Map<String, Integer> sizes) {
    String sized =
        SIZE.matcher(line.replaceAll(" ([a-z])(?= |$)", " $1[1,C,L]"))
            .replaceAll(
                at -> {
                  int factor = at.group(1).isEmpty() ? 1 : Integer.parseInt(at.group(1));
                  return Integer.toString(factor * Objects.requireNonNull(sizes.get(at.group(2))));
                });
    List<List<String>> nodes =
        Stream.of(sized.split(" \\| ")).map(node -> List.of(node.split(" "))).toList();
    String id =
        nodes.stream().map(words -> words.get(0)).collect(Collectors.joining("+")) + "/" + size;
    int opset = line.contains("@") ? Integer.parseInt(line.replaceAll(".*@(\\d+).*", "$1")) : 21;
    return Row.of(
        id,
        id,
        line.endsWith("!") ? List.of() : List.of(Rows.PINNED),
        rivals -> new OperatorLine(opset).duel(nodes, rivals));
  }

  /**
   * Rondo writes into buffers, as pinned onnxruntime does, since new outputs would take longer than
   * many an operator. Only a stream does that, so Rondo's model gets one number as a state.
   */
  private Duel duel(List<List<String>> nodes, List<String> rivals) {
    nodes.forEach(this::add);
    results.forEach(name -> graph.output(graph.wire(name), ValueInfo.undeclared(name)));
    Work work = new Work(model(), inputs, Work.ONE_THREAD, tolerance);
    graph.output(
        graph.input(ValueInfo.tensor("before", ElementType.FLOAT, "1")),
        ValueInfo.tensor("after", ElementType.FLOAT, "1"));
    SessionStream stream =
        Session.open(model(), work.options()).streamWindows(Map.of("after", "before"), Map.of());
    Map<String, Tensor> outputs = Streams.buffersLike(stream.step(inputs), Set.of("after"));
    Supplier<?> ours =
        () -> {
          stream.step(inputs, outputs);
          return outputs;
        };
    if (rivals.isEmpty()) {
      return new Duel(ours);
    }
    stream.step(inputs, outputs);
    work.requireRight(outputs);
    return new Duel(ours, work.pinned());
  }

  private Model model() {
    return graph.buildModel().withOpset("ai.onnx.ml", 3);
  }

  private void add(List<String> words) {
    List<String> operands = new ArrayList<>();
    Map<String, Attribute> attributes = new LinkedHashMap<>();
    int outputs = 1;
    for (String word : words.subList(1, words.size())) {
      String[] pair = word.split("=", 2);
      if (pair.length == 2) {
        attributes.put(pair[0], attribute(pair[1]));
      } else if (word.startsWith(">")) {
        outputs = Integer.parseInt(word.substring(1));
      } else if (word.startsWith("~")) {
        tolerance = new Tolerance(tolerance.relative(), Double.parseDouble(word.substring(1)));
      } else if (!word.matches("!|@\\d+")) {
        operands.add(word.equals("-") ? "" : word.equals("_") ? results.get(0) : operand(word));
      }
    }
    results = IntStream.range(0, outputs).mapToObj(i -> graph.freshName("y")).toList();
    graph.add(
        Node.of(words.get(0).replaceAll("/.*", ""), operands, results).withAttributes(attributes));
  }

  private String operand(String word) {
    boolean drawn = word.matches("\\p{Alpha}\\[.*]");
    Tensor value = drawn ? noise(word) : literal(word.replace("?", ""));
    if (drawn ? Character.isUpperCase(word.charAt(0)) : !word.startsWith("?")) {
      return graph.constant("constant", value).name();
    }
    String name = graph.freshName("x");
    inputs.put(name, value);
    return graph.input(Layer.declare(name, value)).name();
  }

  private Tensor noise(String word) {
    int[] shape = items(word.substring(1)).mapToInt(Integer::parseInt).toArray();
    int count = Arrays.stream(shape).reduce(1, Math::multiplyExact);
    char letter = Character.toLowerCase(word.charAt(0));
    if (letter == 't') {
      return Tensor.of(
          random.ints(count, 'a', 'e').mapToObj(Character::toString).toArray(String[]::new), shape);
    }
    // Signed bytes keep to seven bits, with which onnxruntime's sums don't saturate.
    double[] range =
        switch (letter) {
          case 'w' -> new double[] {-0.125, 0.125};
          case 'p' -> new double[] {0.1, 1};
          case 'g' -> new double[] {1, 9};
          case 'i', 'j' -> new double[] {0, 8};
          case 'b' -> new double[] {0, 2};
          case 'u' -> new double[] {0, 256};
          case 's' -> new double[] {-64, 64};
          default -> new double[] {-1, 1};
        };
    Tensor drawn = Tensor.wrap(random.doubles(count, range[0], range[1]).toArray(), shape);
    ElementType type = type(letter);
    return (type.isFloatingPoint() ? drawn : drawn.cast(ElementType.INT64)).cast(type);
  }

  private static Tensor literal(String word) {
    String numbers = word.replaceAll(".:", "");
    double[] values = items(numbers).mapToDouble(Double::parseDouble).toArray();
    Tensor tensor = numbers.startsWith("{") ? Tensor.of(values, values.length) : Tensor.of(values);
    return tensor.cast(type(word.contains(":") ? word.charAt(0) : word.contains(".") ? 'f' : 'i'));
  }

  private static ElementType type(char letter) {
    return switch (letter) {
      case 'i' -> ElementType.INT64;
      case 'j' -> ElementType.INT32;
      case 'b' -> ElementType.BOOL;
      case 'u' -> ElementType.UINT8;
      case 's' -> ElementType.INT8;
      default -> ElementType.FLOAT;
    };
  }

  private Attribute attribute(String word) {
    boolean list = word.startsWith("{");
    if (word.startsWith("(")) {
      return body(word);
    } else if (!word.matches("[-{},.\\d]+")) {
      return list ? Attribute.texts(items(word).toArray(String[]::new)) : Attribute.of(word);
    } else if (word.contains(".")) {
      float[] values = literal(word).toFloatArray();
      return list ? Attribute.reals(values) : Attribute.of(values[0]);
    }
    long[] values = literal(word).toLongArray();
    return list ? Attribute.ints(values) : Attribute.of(values[0]);
  }

  /** A branch takes the tanh of the node before, and a loop or a scan that of its state. */
  private Attribute body(String kind) {
    GraphBuilder body = graph.subgraph(graph.freshName("body"));
    Wire value;
    if (kind.equals("(branch)")) {
      value = body.wire(results.get(0));
    } else if (kind.equals("(loop)")) {
      body.input(ValueInfo.tensor("trip", ElementType.INT64));
      body.output(
          body.input(ValueInfo.tensor("go", ElementType.BOOL)),
          ValueInfo.tensor("again", ElementType.BOOL));
      value = body.input(ValueInfo.tensor("state", ElementType.FLOAT, "C"));
    } else {
      Wire state = body.input(ValueInfo.tensor("state", ElementType.FLOAT, "C"));
      value = state.add(body.input(ValueInfo.tensor("item", ElementType.FLOAT, "C")));
    }
    Wire result = value.tanh();
    body.output(result, ValueInfo.undeclared(result.name()));
    return Attribute.of(body.build());
  }

  private static Stream<String> items(String list) {
    return Stream.of(list.split("[\\[\\]{},]")).filter(item -> !item.isEmpty());
  }
}
