package ai.rondo.internal.compile;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.autodiff.GradientNodes;
import ai.rondo.internal.fuse.Fusions;
import ai.rondo.internal.fuse.IntegerFusions;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.lower.Lowerings;
import ai.rondo.internal.plan.Failures;
import ai.rondo.internal.plan.Plan;
import ai.rondo.internal.plan.Program;
import ai.rondo.internal.plan.Signature;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A checked model and its programs. The main program gives every output from the required inputs.
 * Asking for other values, or feeding an initializer, compiles a variant; the latest few are kept.
 */
public final class LoadedModel {
  private static final int MAX_VARIANTS = 8;

  private record Request(Set<String> overridden, @Nullable List<String> outputs) {}

  private final Model written;
  private final Model source;
  private final Environment environment;
  private final Set<String> overridable = new HashSet<>();
  private final SharedConstants constants;
  private final Model folded;
  private final Program main;
  private final Map<Request, Program> variants = new LinkedHashMap<>();

  private LoadedModel(Model written, Model source, Environment environment) {
    this.written = written;
    this.source = source;
    this.environment = environment;
    for (ValueInfo input : source.graph().inputs()) {
      if (source.graph().initializers().containsKey(input.name())) {
        overridable.add(input.name());
      }
    }
    constants = new SharedConstants(source.graph());
    folded = fold(accepting(Set.of()));
    main = plan(folded, false);
  }

  /** Checks a model and compiles its main program. */
  public static LoadedModel load(Model model, Environment environment) {
    try {
      return checkAndLoad(model, environment);
    } catch (OutOfMemoryError | StackOverflowError e) {
      throw Failures.at("loading the model", e);
    }
  }

  private static LoadedModel checkAndLoad(Model model, Environment environment) {
    SupportCheck support = new SupportCheck(model, environment);
    if (!support.passed()) {
      throw new UnsupportedModelException(support.allProblems());
    }
    try {
      Model normalized = Normalizer.normalize(model, environment.operators(), environment.limits());
      SchemaCheck.check(normalized.graph(), normalized.opsets(), environment.operators());
      Model source =
          Lowerings.apply(
              normalized,
              node -> environment.operators().schema(node, normalized.opsets()) != null);
      if (normalized.opsets().containsKey(GradientNodes.DOMAIN)) {
        source =
            GradientNodes.expand(
                source,
                expanded ->
                    Normalizer.normalize(expanded, environment.operators(), environment.limits()));
      }
      return new LoadedModel(normalized, source, environment);
    } catch (UnsupportedModelException first) {
      Set<String> problems = new LinkedHashSet<>(first.problems());
      problems.addAll(support.allProblems());
      throw problems.size() == first.problems().size()
          ? first
          : new UnsupportedModelException(List.copyOf(problems));
    }
  }

  /** Returns the model normalized and nothing more, which is what a fingerprint digests. */
  public Model written() {
    return written;
  }

  /**
   * Returns the normalized model, with its fusions written out, its Gradient nodes expanded and
   * nothing folded.
   */
  public Model source() {
    return source;
  }

  /** Returns the source with its constants folded, as the main program runs it. */
  public Model folded() {
    return folded;
  }

  /** Returns the source folded for calls that feed these names, which may include initializers. */
  public Model folded(Set<String> fed) {
    return Collections.disjoint(overridable, fed) ? folded : fold(accepting(fed));
  }

  /** Compiles a rewrite of the folded model, which shares the session's constants. */
  public Program compile(Model rewritten) {
    return plan(ConstantFolder.fold(rewritten, environment), false);
  }

  public Environment environment() {
    return environment;
  }

  public Program main() {
    return main;
  }

  /**
   * Returns the program for a call that feeds these names and wants these values; null means all
   * outputs.
   */
  public Program programFor(Set<String> fed, @Nullable List<String> outputs) {
    if (outputs == null && (overridable.isEmpty() || Collections.disjoint(overridable, fed))) {
      return main;
    }
    Set<String> overridden = new HashSet<>(fed);
    overridden.retainAll(overridable);
    return variant(new Request(overridden, outputs));
  }

  private synchronized Program variant(Request request) {
    Program program = variants.remove(request);
    if (program == null) {
      try {
        program = compile(request);
      } catch (OutOfMemoryError e) {
        throw Failures.at("planning the run", e);
      }
    }
    variants.put(request, program);
    if (variants.size() > MAX_VARIANTS) {
      Iterator<Program> oldest = variants.values().iterator();
      oldest.next().dropWorkspaces();
      oldest.remove();
    }
    return program;
  }

  private Program compile(Request request) {
    Graph graph = accepting(request.overridden());
    List<String> outputs = request.outputs();
    if (outputs != null) {
      graph = graph.withOutputs(declare(outputs));
    }
    return plan(fold(graph), outputs != null);
  }

  /** Folds a form of the source's graph, once its quantised products no longer need floats. */
  private Model fold(Graph graph) {
    Model model = source.withGraph(graph);
    return ConstantFolder.fold(
        environment.operators().replacesStandardOperators() ? model : IntegerFusions.apply(model),
        environment);
  }

  /** Returns the source's graph, in which only these of the initializers are still inputs. */
  private Graph accepting(Set<String> overridden) {
    List<ValueInfo> accepted = new ArrayList<>();
    for (ValueInfo input : source.graph().inputs()) {
      if (!overridable.contains(input.name()) || overridden.contains(input.name())) {
        accepted.add(input);
      }
    }
    return source.graph().withInputs(accepted);
  }

  /** Fuses and plans a folded model. A partial one needs only the inputs that it reads. */
  private Program plan(Model optimized, boolean partial) {
    // A pattern's nodes mean what the standard says only if the user has replaced none of them.
    Model fused =
        environment.operators().replacesStandardOperators() ? optimized : Fusions.apply(optimized);
    Graph graph = constants.share(fused.graph());
    List<ValueInfo> accepted = graph.inputs();
    if (partial) {
      List<ValueInfo> needed = new ArrayList<>(accepted);
      Set<String> read = Graphs.captures(graph.withInputs(List.of()).withInitializers(Map.of()));
      needed.removeIf(input -> !read.contains(input.name()));
      graph = graph.withInputs(needed);
    }
    Plan plan = Planner.plan(optimized.withGraph(graph), environment);
    return new Program(
        plan,
        new Signature(graph.inputs(), accepted, graph.outputs()),
        environment.limits(),
        environment.workspaces());
  }

  private List<ValueInfo> declare(List<String> names) {
    Set<String> values = Graphs.definitions(source.graph());
    List<ValueInfo> outputs = new ArrayList<>();
    for (String name : names) {
      if (!values.contains(name)) {
        throw new InvalidDataException(
            "the model has no value \""
                + name
                + "\"; its outputs are "
                + Graphs.names(source.graph().outputs()));
      }
      outputs.add(ValueInfo.undeclared(name));
    }
    return outputs;
  }
}
