package ai.rondo.fuzz;

import static ai.rondo.fuzz.Format.noise;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.internal.schema.Schema;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Valid one-node models: those of {@code nodes.txt}, and the plainest use of other operators. */
final class NodeSeeds {
  private NodeSeeds() {}

  /** Returns the models that {@code nodes.txt} lists. */
  static List<Specimen> listed() {
    try (InputStream in = NodeSeeds.class.getResourceAsStream("nodes.txt")) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8)
          .lines()
          .filter(line -> !line.startsWith("#"))
          .map(NodeSeeds::parse)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a model that gives an operator a 2x3 tensor for each input that it needs. */
  static Specimen plain(String operator) {
    return parse(
        operator
            + " 2x3"
                .repeat(
                    (int)
                        latest(operator).inputs().stream()
                            .filter(input -> input.arity() != Schema.Arity.OPTIONAL)
                            .count()));
  }

  private static Schema latest(String operator) {
    List<Schema> versions = Schemas.versions(operator);
    return versions.get(versions.size() - 1);
  }

  /** Returns the model for a line in the syntax of {@code nodes.txt}. */
  static Specimen parse(String line) {
    String[] words = line.split(" ", -1);
    String[] head = words[0].split("\\*", -1);
    Schema schema = latest(head[0]);
    GraphBuilder graph = new GraphBuilder(line, Schemas.MAX_OPSET);
    Map<String, Value> inputs = new LinkedHashMap<>();
    Map<String, Attribute> attributes = new LinkedHashMap<>();
    List<Wire> operands = new ArrayList<>();
    for (int i = 1; i < words.length; i++) {
      String[] pair = words[i].split("=", -1);
      if (pair.length == 2) {
        attributes.put(pair[0], attribute(schema.attributes().get(pair[0]).kind(), pair[1]));
      } else if (words[i].equals("_")) {
        operands.add(graph.wire(""));
      } else {
        inputs.put("x" + i, tensor(words[i], schema.input(operands.size()).types()));
        operands.add(graph.input(ValueInfo.undeclared("x" + i)));
      }
    }
    for (Wire output :
        graph.op(head[0], attributes, head.length == 2 ? Integer.parseInt(head[1]) : 1, operands)) {
      graph.output(output, ValueInfo.undeclared(output.name()));
    }
    Model model = graph.buildModel();
    return new Specimen(
            head[0].startsWith("ai.onnx.ml::") ? model.withOpset("ai.onnx.ml", 4) : model, inputs)
        .loosened();
  }

  private static Attribute attribute(Class<? extends Attribute> kind, String text) {
    if (kind == Attribute.Ints.class) {
      return Attribute.ints(numbers(text));
    }
    if (kind == Attribute.Texts.class) {
      return Attribute.texts(text.split(",", -1));
    }
    if (kind == Attribute.Reals.class) {
      return new Attribute.Reals(Arrays.stream(text.split(",", -1)).map(Float::valueOf).toList());
    }
    if (kind == Attribute.Int.class) {
      return Attribute.of(Long.parseLong(text));
    }
    return kind == Attribute.Real.class ? Attribute.of(Float.parseFloat(text)) : Attribute.of(text);
  }

  private static Tensor tensor(String text, Set<ElementType> allowed) {
    int at = text.indexOf('@');
    int[] shape =
        text.endsWith(".")
            ? new int[0]
            : Arrays.stream(numbers(text.substring(at + 1))).mapToInt(Math::toIntExact).toArray();
    Tensor value = at < 0 ? noise(shape) : Tensor.wrap(numbers(text.substring(0, at)), shape);
    // Integers stay integers where both kinds are allowed, as among QLinearConcat's inputs.
    Comparator<ElementType> order = Comparator.comparing(type -> at >= 0 && type.isFloatingPoint());
    return allowed.contains(value.type())
        ? value
        : value.cast(Collections.min(allowed, order.thenComparing(Comparator.naturalOrder())));
  }

  private static long[] numbers(String text) {
    return Arrays.stream(text.split("[,x]", -1)).mapToLong(Long::parseLong).toArray();
  }
}
