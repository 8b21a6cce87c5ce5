package ai.rondo.internal.compile;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.plan.Instruction;
import ai.rondo.internal.plan.Plan;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lays a normalized graph out as a {@link Plan}: gives each value a slot, makes each operator, and
 * flattens {@code If} into jumps, so that a branch runs as if it were part of the graph around it.
 */
public final class Planner {
  private final Map<String, Integer> opsets;
  private final Environment environment;
  private final Map<String, Tensor> constants;
  private final Set<String> used;
  private final Map<String, Integer> slots = new HashMap<>();
  private final List<@Nullable Buffer> initialValues = new ArrayList<>();
  private final List<Instruction> code = new ArrayList<>();

  private Planner(
      Map<String, Integer> opsets,
      Environment environment,
      Map<String, Tensor> constants,
      Set<String> used) {
    this.opsets = opsets;
    this.environment = environment;
    this.constants = constants;
    this.used = used;
  }

  public static Plan plan(Model model, Environment environment) {
    return new Planner(model.opsets(), environment, new HashMap<>(), new HashSet<>())
        .plan(model.graph(), List.of());
  }

  /** Plans a graph whose inputs are its own, followed by the values that it takes from outside. */
  private Plan plan(Graph graph, List<String> captures) {
    List<String> inputs = new ArrayList<>(Graphs.names(graph.inputs()));
    inputs.addAll(captures);
    int[] inputSlots = slots(inputs);
    emit(graph);
    int[] outputSlots = slots(Graphs.names(graph.outputs()));
    return new Plan(code, initialValues, inputSlots, outputSlots, environment.backend());
  }

  private void emit(Graph graph) {
    constants.putAll(graph.initializers());
    for (ValueInfo input : graph.inputs()) {
      constants.remove(input.name());
    }
    used.addAll(Graphs.names(graph.outputs()));
    for (Node node : graph.nodes()) {
      used.addAll(Graphs.reads(node));
    }
    for (Node node : graph.nodes()) {
      if (node.operator().equals("If")) {
        emitIf(node);
      } else {
        emitOperator(node);
      }
    }
  }

  private void emitIf(Node node) {
    int condition = slot(node.input(0));
    int[] results = slots(node.outputs());
    int branch = reserve();
    int[] thenResults = emitBranch(node, "then_branch");
    int thenEnd = reserve();
    int[] elseResults = emitBranch(node, "else_branch");
    int end = code.size() + 1;
    code.set(branch, new Instruction.Branch(node.label(), condition, thenEnd + 1));
    code.set(thenEnd, new Instruction.Join(thenResults, results, end));
    code.add(new Instruction.Join(elseResults, results, end));
  }

  /** Keeps a place for a jump whose target is not known yet. */
  private int reserve() {
    code.add(new Instruction.Join(new int[0], new int[0], 0));
    return code.size() - 1;
  }

  private int[] emitBranch(Node node, String attribute) {
    Graph branch = Nodes.body(node, attribute);
    emit(branch);
    return slots(Graphs.names(branch.outputs()));
  }

  private void emitOperator(Node node) {
    LoadedNode loaded =
        new LoadedNode(node, opsetsFor(node), environment, constants::get, used::contains);
    Operator operator = loaded.createOperator();
    int[] inputs = new int[node.inputs().size()];
    for (int i = 0; i < inputs.length; i++) {
      inputs[i] =
          loaded.wasPacked(i)
              ? hollowSlot(Objects.requireNonNull(loaded.constant(i)))
              : slot(node.input(i));
    }
    int[] outputs = new int[node.outputs().size()];
    for (int i = 0; i < outputs.length; i++) {
      outputs[i] = loaded.wants(i) ? slot(node.output(i)) : Plan.ABSENT;
    }
    Map<String, Instruction.Subplan> subplans = new HashMap<>(0);
    for (Map.Entry<String, Attribute> entry : node.attributes().entrySet()) {
      if (entry.getValue() instanceof Attribute.Body body) {
        subplans.put(entry.getKey(), subplan(body.value()));
      }
    }
    code.add(
        new Instruction.Apply(
            node, loaded.schema(), operator, loaded.narrowest(), inputs, outputs, subplans));
  }

  /** The model's own nodes were checked, so one that its opset lacks was made by a fusion. */
  private Map<String, Integer> opsetsFor(Node node) {
    return environment.operators().implementsNode(node, opsets)
        ? opsets
        : Map.of("", Schemas.MAX_OPSET);
  }

  private Instruction.Subplan subplan(Graph body) {
    List<String> captures = new ArrayList<>(Graphs.captures(body));
    captures.removeIf(constants::containsKey);
    return new Instruction.Subplan(
        new Planner(opsets, environment, constants, used).plan(body, captures), slots(captures));
  }

  private int[] slots(List<String> names) {
    int[] result = new int[names.size()];
    for (int i = 0; i < result.length; i++) {
      result[i] = slot(names.get(i));
    }
    return result;
  }

  private int slot(String name) {
    if (name.isEmpty()) {
      return Plan.ABSENT;
    }
    Integer slot = slots.get(name);
    if (slot == null) {
      Tensor constant = constants.get(name);
      slot = newSlot(constant == null ? null : Buffer.over(constant));
      slots.put(name, slot);
    }
    return slot;
  }

  /**
   * Returns a slot with a constant's type and shape but not its elements, which can then be freed.
   */
  private int hollowSlot(Tensor constant) {
    return newSlot(new Buffer(constant.type(), constant.shape(), new Buffer.Memory()));
  }

  private int newSlot(@Nullable Buffer initialValue) {
    initialValues.add(initialValue);
    return initialValues.size() - 1;
  }
}
