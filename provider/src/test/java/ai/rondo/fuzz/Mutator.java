package ai.rondo.fuzz;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.schema.Schema;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Changes a valid model and its inputs a little, in a way that follows from a seed alone. */
final class Mutator {
  private static final List<String> OPERATORS = List.copyOf(Schemas.operators());
  private static final List<String> WORDS =
      List.of(
          "",
          "forward",
          "reverse",
          "bidirectional",
          "SAME_UPPER",
          "SAME_LOWER",
          "VALID",
          "NOTSET",
          "constant",
          "reflect",
          "edge",
          "wrap",
          "none",
          "sum",
          "mean",
          "add",
          "mul",
          "max",
          "min",
          "tanh",
          "Relu",
          "Affine",
          "Softsign",
          "ii->i",
          "ij,jk",
          "...i,...i->...",
          "ij->",
          "i,j->ij",
          "...->...");

  private final SplittableRandom random;
  private final Oddities odd;
  private Model model;
  private final Map<String, Value> inputs;

  private Mutator(Specimen parent, long seed) {
    random = new SplittableRandom(seed);
    odd = new Oddities(random);
    model = parent.model();
    inputs = new LinkedHashMap<>(parent.inputs());
  }

  /** Returns the parent after one to three changes. */
  static Specimen mutate(Specimen parent, long seed) {
    Mutator mutator = new Mutator(parent, seed);
    for (int changes = Math.max(1, mutator.random.nextInt(4)); changes > 0; changes--) {
      mutator.change();
    }
    Specimen mutant = new Specimen(mutator.model, mutator.inputs);
    return mutator.random.nextInt(10) == 0 ? mutant : mutant.loosened();
  }

  private void change() {
    switch (random.nextInt(16)) {
      case 0 ->
          model = model.withOpset("", random.nextInt(Schemas.MIN_OPSET, Schemas.MAX_OPSET + 1));
      case 1, 2 -> freezeInputs();
      case 3, 4, 5 -> resizeAll();
      case 6, 7, 8, 9 -> changeInput();
      case 10 -> retypeAll();
      default -> model = model.withGraph(changed(model.graph()));
    }
  }

  /** Makes inputs constants, which are folded, fused and packed at load. */
  private void freezeInputs() {
    Graph graph = model.graph();
    Map<String, Tensor> constants = new LinkedHashMap<>(graph.initializers());
    for (String name : List.copyOf(inputs.keySet())) {
      if (inputs.get(name) instanceof Tensor tensor && random.nextInt(3) > 0) {
        constants.put(name, tensor);
        inputs.remove(name);
      }
    }
    model =
        model.withGraph(
            graph
                .withInitializers(constants)
                .withInputs(
                    graph.inputs().stream()
                        .filter(input -> inputs.containsKey(input.name()))
                        .toList()));
    changeInput();
  }

  private void resizeAll() {
    List<Integer> sizes =
        Stream.concat(inputs.values().stream(), model.graph().initializers().values().stream())
            .flatMap(
                value ->
                    value instanceof Tensor tensor
                        ? Arrays.stream(tensor.shape()).boxed()
                        : Stream.empty())
            .toList();
    for (int axes = random.nextInt(2); axes < 2 && !sizes.isEmpty(); axes++) {
      int from = pick(sizes);
      int to = odd.size();
      replaceAll(tensor -> Oddities.resized(tensor, from, to));
    }
  }

  private void retypeAll() {
    ElementType type = odd.type();
    replaceAll(tensor -> tensor.type().isFloatingPoint() ? tensor.cast(type) : tensor);
  }

  private void replaceAll(UnaryOperator<Tensor> change) {
    inputs.replaceAll(
        (name, value) -> value instanceof Tensor tensor ? change.apply(tensor) : value);
    Map<String, Tensor> constants = new LinkedHashMap<>(model.graph().initializers());
    constants.replaceAll((name, tensor) -> change.apply(tensor));
    model = model.withGraph(model.graph().withInitializers(constants));
  }

  private void changeInput() {
    if (!inputs.isEmpty()) {
      inputs.compute(
          pick(inputs.keySet()),
          (name, value) ->
              value instanceof Tensor tensor
                  ? odd.tensor(tensor)
                  : new TensorSequence(value.type(), List.of()));
    }
  }

  private Graph changed(Graph graph) {
    if (!graph.initializers().isEmpty() && random.nextInt(3) == 0) {
      Map<String, Tensor> constants = new LinkedHashMap<>(graph.initializers());
      constants.compute(pick(constants.keySet()), (name, tensor) -> odd.tensor(tensor));
      return graph.withInitializers(constants);
    }
    List<String> names = new ArrayList<>(List.of(""));
    names.addAll(graph.initializers().keySet());
    graph.inputs().forEach(input -> names.add(input.name()));
    graph.nodes().forEach(node -> names.addAll(node.outputs()));
    if (graph.nodes().isEmpty() || random.nextInt(12) == 0) {
      Supplier<ValueInfo> other = () -> ValueInfo.undeclared(pick(names));
      return random.nextBoolean()
          ? graph.withOutputs(edited(graph.outputs(), other))
          : graph.withInputs(edited(graph.inputs(), other));
    }
    List<Node> nodes = new ArrayList<>(graph.nodes());
    int at = random.nextInt(nodes.size());
    nodes.set(at, changed(nodes.get(at), names));
    return graph.withNodes(nodes);
  }

  private Node changed(Node node, List<String> names) {
    return switch (random.nextInt(10)) {
      case 0, 1 -> node.withInputs(edited(node.inputs(), () -> pick(names)));
      case 2 -> node.withOutputs(edited(node.outputs(), () -> random.nextBoolean() ? "" : "extra"));
      case 3 -> Node.of(pick(OPERATORS), node.inputs(), node.outputs());
      default -> withOtherAttribute(node);
    };
  }

  private Node withOtherAttribute(Node node) {
    Map<String, Attribute> known = new TreeMap<>();
    Schemas.find(node.domain(), node.opType(), model.opsets().getOrDefault(node.domain(), 1))
        .ifPresent(
            schema -> schema.attributes().forEach((name, spec) -> known.put(name, example(spec))));
    known.putAll(node.attributes());
    if (known.isEmpty()) {
      return node;
    }
    String name = pick(known.keySet());
    Map<String, Attribute> attributes = new LinkedHashMap<>(node.attributes());
    attributes.compute(
        name,
        (key, old) -> old != null && random.nextInt(10) == 0 ? null : changed(known.get(name)));
    return node.withAttributes(attributes);
  }

  private Attribute example(Schema.AttributeSpec spec) {
    return Stream.of(
            Attribute.of(1),
            Attribute.of(1f),
            Attribute.of(""),
            Attribute.ints(random.longs(random.nextInt(5), 0, 3).toArray()),
            Attribute.reals(1),
            Attribute.texts("Tanh"))
        .filter(spec.kind()::isInstance)
        .findFirst()
        .orElse(Attribute.of(Tensor.of(new float[] {1}, 1)));
  }

  private Attribute changed(Attribute old) {
    if (old instanceof Attribute.Int number) {
      return Attribute.of(random.nextBoolean() ? odd.integer(number.value()) : random.nextInt(2));
    }
    if (old instanceof Attribute.Ints list) {
      return new Attribute.Ints(edited(list.values(), () -> odd.integer(1)));
    }
    if (old instanceof Attribute.Reals list) {
      return new Attribute.Reals(edited(list.values(), () -> (float) odd.real()));
    }
    if (old instanceof Attribute.Texts list) {
      return new Attribute.Texts(edited(list.values(), () -> pick(WORDS)));
    }
    if (old instanceof Attribute.Constant constant) {
      return Attribute.of(odd.tensor(constant.value()));
    }
    if (old instanceof Attribute.Body body) {
      return Attribute.of(changed(body.value()));
    }
    return old instanceof Attribute.Text
        ? Attribute.of(pick(WORDS))
        : Attribute.of((float) odd.real());
  }

  /** Returns a list with one item added, dropped, moved or replaced. */
  private <T> List<T> edited(List<T> old, Supplier<T> item) {
    List<T> list = new ArrayList<>(old);
    switch (old.isEmpty() ? 0 : random.nextInt(7)) {
      case 0 -> list.add(item.get());
      case 1 -> list.remove(random.nextInt(old.size()));
      case 2 -> Collections.swap(list, random.nextInt(old.size()), random.nextInt(old.size()));
      default -> list.set(random.nextInt(old.size()), item.get());
    }
    return list;
  }

  private <T> T pick(Collection<T> choices) {
    return List.copyOf(choices).get(random.nextInt(choices.size()));
  }
}
