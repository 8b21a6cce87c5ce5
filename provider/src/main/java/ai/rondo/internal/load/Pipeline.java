package ai.rondo.internal.load;

import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.autodiff.GradientNodes;
import ai.rondo.internal.cells.Cells;
import ai.rondo.internal.cells.RaisedNodes;
import ai.rondo.internal.compile.ConstantFolder;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.compile.Normalizer;
import ai.rondo.internal.compile.Planner;
import ai.rondo.internal.compile.SchemaCheck;
import ai.rondo.internal.fuse.Fusions;
import ai.rondo.internal.fuse.IntegerFusions;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.lower.Lowerings;
import ai.rondo.internal.plan.Program;
import ai.rondo.internal.plan.Signature;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The stages from a file's model to a program, in their one order: normalize, lower, differentiate,
 * raise cells, fold, fuse and plan. Sessions, streams, conversions and the description of ports all
 * take their forms of a model from here. A stream exposes its states between {@link #fold} and
 * {@link #plan}.
 */
public final class Pipeline {
  private final Environment environment;
  private final Model written;
  private final Model source;
  private final SharedConstants constants;

  /** Runs the stages before folding. A node of an operator that Rondo lacks stays as it is. */
  public Pipeline(Model model, Environment environment) {
    this.environment = environment;
    written = SchemaCheck.normalized(model, environment);
    Model lowered =
        Lowerings.apply(written, node -> environment.operators().isBuiltIn(node, written.opsets()));
    // A Gradient node names its variables, and folding would merge away those that are weights.
    source =
        written.opsets().containsKey(GradientNodes.DOMAIN)
            ? GradientNodes.expand(
                lowered,
                expanded ->
                    Normalizer.normalize(expanded, environment.operators(), environment.limits()))
            : lowered;
    constants = new SharedConstants(source.graph());
  }

  public Environment environment() {
    return environment;
  }

  /** Returns the model normalized and nothing more, which is what a fingerprint digests. */
  public Model written() {
    return written;
  }

  /**
   * Returns the normalized model, with onnxruntime's fused operators written out, its Gradient
   * nodes expanded and nothing folded.
   */
  public Model source() {
    return source;
  }

  /** Returns the source with its cells raised and its loops as Scans, and nothing folded. */
  public Model raised() {
    return Cells.raise(source, environment);
  }

  /** Returns the raised model folded for an analysis. */
  public Model outline() {
    return outline(raised());
  }

  /**
   * Folds a form of the source for an analysis. Each node that is left is one of that form's, so
   * what the analysis finds can be applied to the form, whose weights are still weights.
   */
  public Model outline(Model form) {
    return ConstantFolder.fold(form, environment, false);
  }

  /**
   * Raises and folds a form of the source for running. Raising comes first, as folding would merge
   * an initial state into the first step. So do integer products, whose weights it would widen.
   */
  Model fold(Model form) {
    Model model = Cells.raise(form, environment);
    return ConstantFolder.fold(mayFuse() ? IntegerFusions.apply(model) : model, environment, true);
  }

  /** Fuses and plans a folded model. A partial one needs only the inputs that it reads. */
  Program plan(Model folded, boolean partial) {
    return fuseAndPlan(RaisedNodes.keepingStatesWithoutSteps(folded), partial);
  }

  private Program fuseAndPlan(Model folded, boolean partial) {
    Graph graph = constants.share((mayFuse() ? Fusions.apply(folded) : folded).graph());
    List<ValueInfo> accepted = graph.inputs();
    if (partial) {
      List<ValueInfo> needed = new ArrayList<>(accepted);
      Set<String> read = Graphs.captures(graph.withInputs(List.of()).withInitializers(Map.of()));
      needed.removeIf(input -> !read.contains(input.name()));
      graph = graph.withInputs(needed);
    }
    return new Program(
        Planner.plan(folded.withGraph(graph), environment),
        new Signature(graph.inputs(), accepted, graph.outputs()),
        environment.limits(),
        environment.workspaces());
  }

  /** Plans a rewrite of a folded model, after folding what the rewrite has added. */
  Program planRewrite(Model rewritten) {
    return fuseAndPlan(ConstantFolder.fold(rewritten, environment, true), false);
  }

  /** A pattern's nodes mean what the standard says only if the user has replaced none of them. */
  private boolean mayFuse() {
    return !environment.operators().replacesStandardOperators();
  }
}
