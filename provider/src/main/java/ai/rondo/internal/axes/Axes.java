package ai.rondo.internal.axes;

import static ai.rondo.internal.axes.Link.Plain.SAME;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Dimension;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.compile.ConstantFolder;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.graph.GraphIndex;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Nodes;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.schema.AxisRule;
import ai.rondo.internal.schema.Description;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The symbolic axes of every value of a model that is normalized and checked, and best folded too.
 * The branches of an If are followed as if they were part of the graph around them.
 */
public final class Axes {
  private final Model model;
  private final Environment environment;
  private final boolean triesOperators;
  private final Elements elements;
  private final Map<String, Term> byName = new HashMap<>();
  private final List<Term> terms = new ArrayList<>();

  /** For a loop's body, the analysis of the graph around it. */
  private @Nullable Axes outer;

  /**
   * Analyses a model.
   *
   * @param shapes the sizes of inputs by name; an input without an entry has no known rank
   * @param triesOperators whether to run the user's operators to learn what they do to axes
   */
  public Axes(
      Model model,
      Environment environment,
      Map<String, List<Size>> shapes,
      boolean triesOperators) {
    this.model = model;
    this.triesOperators = triesOperators;
    this.environment = environment;
    elements =
        new Elements((node, inputs) -> ConstantFolder.evaluate(node, inputs, model, environment));
    for (ValueInfo input : Inputs.required(model.graph())) {
      Term term = define(new Term(input.name(), null, List.of()));
      term.shape = shapes.get(input.name());
      term.isData = true;
    }
    visit(new GraphIndex(model), false);
    model.graph().outputs().forEach(output -> term(output.name()).isOutput = true);
  }

  /**
   * Analyses a model as it declares its inputs. Dimensions with the same name are the same size.
   */
  public static Axes of(Model model, Environment environment) {
    return new Axes(model, environment, declaredShapes(model), false);
  }

  /** Returns the sizes that a model declares for its inputs, with one symbol for each name. */
  public static Map<String, List<Size>> declaredShapes(Model model) {
    Map<String, Size> symbols = new HashMap<>();
    Map<String, List<Size>> shapes = new HashMap<>();
    for (ValueInfo input : model.graph().inputs()) {
      List<Dimension> declared = Inputs.declaredShape(input);
      if (declared != null) {
        shapes.put(
            input.name(), declared.stream().map(dimension -> sizeOf(dimension, symbols)).toList());
      }
    }
    return shapes;
  }

  private static Size sizeOf(Dimension dimension, Map<String, Size> symbols) {
    if (dimension.isFixed()) {
      return Size.of(dimension.size());
    }
    return dimension.symbol().isEmpty()
        ? Size.unknown()
        : symbols.computeIfAbsent(dimension.symbol(), name -> Size.unknown());
  }

  private Axes(Axes outer) {
    this.outer = outer;
    model = outer.model;
    environment = outer.environment;
    triesOperators = false;
    elements = outer.elements;
  }

  /**
   * Analyses one trip of a loop's body. The result's {@link #terms} are the body's alone.
   *
   * @param shapes the sizes of the body's inputs, as far as they are known
   * @param numbers the value of each input that is a single known number
   */
  public Axes ofBody(GraphIndex body, Map<String, List<Size>> shapes, Map<String, Size> numbers) {
    Axes inner = new Axes(this);
    for (ValueInfo input : body.graph().inputs()) {
      Term term = inner.define(new Term(input.name(), null, List.of()));
      Size number = numbers.get(input.name());
      term.shape = shapes.get(input.name());
      term.elements = number == null ? null : List.of(number);
      term.isData = number == null;
    }
    inner.visit(body, false);
    return inner;
  }

  /** Goes on with more nodes, which follow those analysed so far. */
  public void add(GraphIndex more) {
    visit(more, false);
  }

  /** Returns the term of a value that the model defines. */
  public Term term(String value) {
    return Objects.requireNonNull(find(value), value);
  }

  /** Returns the term of a value, or null if folding has dropped it. */
  public @Nullable Term find(String value) {
    Term term = byName.get(value);
    return term != null || outer == null ? term : outer.find(value);
  }

  /** Returns the number that each size of some inputs has in a run, for {@link Size#valueWith}. */
  public Map<Size, Integer> sizesOf(Map<String, ? extends Value> inputs) {
    Map<Size, Integer> known = new HashMap<>();
    inputs.forEach(
        (name, value) -> {
          List<Size> sizes = byName.containsKey(name) ? term(name).shape : null;
          if (sizes != null
              && value instanceof Tensor tensor
              && tensor.shape().length == sizes.size()) {
            IntStream.range(0, sizes.size())
                .forEach(at -> known.put(sizes.get(at), tensor.shape()[at]));
          }
        });
    return known;
  }

  /** Returns the inputs and then the results of nodes, each after its operands. */
  public List<Term> terms() {
    return terms;
  }

  private void visit(GraphIndex index, boolean nested) {
    for (Map.Entry<String, Tensor> constant : index.graph().initializers().entrySet()) {
      Term term = new Term(constant.getKey(), null, List.of());
      Elements.setConstant(term, constant.getValue());
      byName.put(term.name, term);
    }
    for (Node node : index.graph().nodes()) {
      int first = terms.size();
      if (isDescribed(node) && Description.of(node).rule() == AxisRule.IF) {
        visitIf(node, index);
      } else {
        visit(node, index);
      }
      terms.subList(first, terms.size()).forEach(term -> term.nested |= nested);
    }
  }

  private void visit(Node node, GraphIndex index) {
    List<@Nullable Term> operands = new ArrayList<>();
    node.inputs().forEach(input -> operands.add(find(input)));
    for (Graph body : Graphs.subgraphs(node)) {
      Graphs.captures(body).forEach(captured -> operands.add(find(captured)));
    }
    if (isDescribed(node)) {
      Description.of(node).numbers("ignores").forEach(input -> operands.set(input, null));
    }
    for (int i = 0; i < node.outputs().size(); i++) {
      // A recurrent node is of interest even if none of its outputs is.
      if (!node.output(i).isEmpty() || Recurrence.isRecurrent(node)) {
        Term term = define(new Term(node.output(i), node, operands));
        try {
          apply(new Site(term, i, index));
        } catch (Site.Undecided
            | IndexOutOfBoundsException
            | IllegalArgumentException
            | ArithmeticException e) {
          // A node whose attributes contradict its inputs is undecided too: a run will refuse it.
          term.decided = false;
          term.shape = null;
          term.elements = null;
          term.links.clear();
        }
      }
    }
  }

  /** A description holds only for a node that has been checked against its schema. */
  private boolean isDescribed(Node node) {
    return environment.operators().isBuiltIn(node, model.opsets());
  }

  private void apply(Site s) {
    if (triesOperators && environment.operators().isUsers(s.node, model.opsets())) {
      OperatorTrial.apply(s, model, environment);
      s.result.shape = s.axes;
      return;
    }
    AxisRule rule = isDescribed(s.node) ? s.description.rule() : AxisRule.OPAQUE;
    boolean shaped = rule != AxisRule.OPAQUE && rule != AxisRule.MIXES;
    switch (rule) {
      case OPAQUE, IF -> s.result.decided = false;
      case MIXES, SIZE -> {}
      case ELEMENTWISE -> s.broadcast(s.operands(s.given()), 0);
      case ALONG, FROM -> LayerRules.along(s, rule == AxisRule.FROM);
      case LEADING -> LayerRules.leading(s);
      case REDUCE -> LayerRules.reduce(s);
      case MATMUL -> LayerRules.matMul(s);
      case RECURRENT -> LayerRules.recurrent(s);
      case ATTENTION -> StatefulRules.attention(s);
      case CAUSAL_CONV -> StatefulRules.causalConv(s);
      case BATCH_NORM -> LayerRules.batchNorm(s);
      case EINSUM -> LayerRules.einsum(s);
      case GEMM -> LayerRules.gemm(s);
      case GLOBAL_POOL -> LayerRules.globalPool(s);
      case SOFTMAX -> LayerRules.softmax(s);
      case CONV -> WindowRules.conv(s);
      case COL2IM -> WindowRules.col2Im(s);
      case CONV_TRANSPOSE -> WindowRules.convTranspose(s);
      case PAD -> WindowRules.pad(s);
      case POOL -> WindowRules.pool(s);
      case SLICE -> WindowRules.slice(s);
      case COMPRESS -> SamplingRules.compress(s);
      case DFT -> SamplingRules.dft(s);
      case GRID_SAMPLE -> SamplingRules.gridSample(s);
      case MEAN_VARIANCE -> SamplingRules.meanVariance(s);
      case RESIZE -> SamplingRules.resize(s);
      case STFT -> SamplingRules.stft(s);
      case CONCAT -> LayoutRules.concat(s);
      case EXPAND -> LayoutRules.expand(s);
      case FILL -> s.sizes(0).forEach(s::repeat);
      case FLATTEN -> LayoutRules.flatten(s);
      case GATHER -> LayoutRules.gather(s);
      case GATHER_ELEMENTS -> LayoutRules.gatherElements(s);
      case ONE_HOT -> LayoutRules.oneHot(s);
      case RANGE -> LayoutRules.range(s);
      case RESHAPE -> LayoutRules.reshape(s);
      case SCAN -> shaped = ScanRule.apply(s, this);
      case SCATTER -> LayoutRules.scatter(s);
      case SHAPE -> s.add(Size.of(LayoutRules.shapeElements(s).size()));
      case SPLIT -> LayoutRules.split(s);
      case SQUEEZE -> LayoutRules.squeeze(s);
      case TILE -> LayoutRules.tile(s);
      case TRANSPOSE -> LayoutRules.transpose(s);
      case UNSQUEEZE -> LayoutRules.unsqueeze(s);
    }
    if (shaped) {
      s.result.shape = s.axes;
      elements.follow(s);
    }
  }

  /** Each output's operands are the condition and that output of every branch that may be taken. */
  private void visitIf(Node node, GraphIndex index) {
    Term condition = term(node.input(0));
    List<Size> truth = condition.elements;
    List<Graph> branches = new ArrayList<>();
    for (String name : List.of("then_branch", "else_branch")) {
      boolean skipped =
          truth != null && truth.size() == 1 && truth.get(0).is(name.equals("then_branch") ? 0 : 1);
      if (!skipped && node.attributes().get(name) instanceof Attribute.Body body) {
        branches.add(body.value());
        visit(index.inside(body.value()), true);
      }
    }
    for (int i = 0; i < node.outputs().size(); i++) {
      List<@Nullable Term> operands = new ArrayList<>(List.of(condition));
      for (Graph branch : branches) {
        operands.add(term(branch.outputs().get(i).name()));
      }
      join(define(new Term(node.output(i), node, operands)), truth == null ? List.of() : truth);
    }
  }

  private static void join(Term result, List<Size> condition) {
    Term first = result.operand(1);
    Term last = result.operand(result.operands.size() - 1);
    result.decided =
        first.shape != null && last.shape != null && first.shape.size() == last.shape.size();
    if (!result.decided) {
      return;
    }
    List<Size> shape = new ArrayList<>();
    for (int axis = 0; axis < Site.known(first.shape).size(); axis++) {
      Size size = first.size(axis);
      Size other = last.size(axis);
      shape.add(size.equals(other) ? size : Size.unknown(size, other, Size.product(condition)));
      for (int operand = 1; operand < result.operands.size(); operand++) {
        result.links.add(new Link(operand, axis, axis, SAME));
      }
    }
    result.shape = shape;
    if (result.operands.size() == 2) {
      result.elements = first.elements;
      result.constant = first.constant;
    }
  }

  private Term define(Term term) {
    for (Term operand : term.operands()) {
      if (byName.containsKey(operand.name)) {
        operand.readers.add(term);
      }
      term.isData |= operand.isData && !Nodes.readsShapeOnly(term.node());
    }
    if (!term.name.isEmpty()) {
      byName.put(term.name, term);
    }
    terms.add(term);
    return term;
  }
}
