package ai.rondo.internal.load;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.cells.Cells;
import ai.rondo.internal.compile.Environment;
import ai.rondo.internal.compile.SupportCheck;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.plan.Failures;
import ai.rondo.internal.plan.Program;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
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

  private record Request(
      Set<String> overridden, @Nullable List<String> outputs, boolean asWritten) {}

  private final Pipeline pipeline;
  private final Graph source;
  private final Set<String> overridable = new HashSet<>();

  private final boolean hasLoop;
  private final Model folded;
  private final Program main;
  private final Map<Request, Program> variants = new LinkedHashMap<>();

  private LoadedModel(Pipeline pipeline) {
    this.pipeline = pipeline;
    source = pipeline.source().graph();
    for (ValueInfo input : source.inputs()) {
      if (source.initializers().containsKey(input.name())) {
        overridable.add(input.name());
      }
    }

    boolean loop = false;
    for (Node node : source.nodes()) {
      loop |= node.operator().equals("Loop");
    }
    hasLoop = loop;
    folded = fold(accepting(Set.of()));
    main = pipeline.plan(folded, false);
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
      return new LoadedModel(new Pipeline(model, environment));
    } catch (UnsupportedModelException first) {
      Set<String> problems = new LinkedHashSet<>(first.problems());
      problems.addAll(support.allProblems());
      throw problems.size() == first.problems().size()
          ? first
          : new UnsupportedModelException(List.copyOf(problems));
    }
  }

  /** Returns the stages that the model has been through. */
  public Pipeline pipeline() {
    return pipeline;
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
    return pipeline.planRewrite(rewritten);
  }

  public Environment environment() {
    return pipeline.environment();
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
    return variant(new Request(overridden(fed), outputs, false));
  }

  /** Returns the program for a call with these inputs. */
  public Program programFor(Map<String, ? extends Value> inputs, @Nullable List<String> outputs) {
    if (hasLoop) {
      for (Value input : inputs.values()) {
        if (input instanceof Tensor tensor && tensor.size() == 0) {
          return programForAnEmptyInput(inputs.keySet(), outputs);
        }
      }
    }
    return programFor(inputs.keySet(), outputs);
  }

  /**
   * Returns the program for a call in which an input has no elements. A Loop that makes no trip
   * gives the shapes that its body declares, which nothing else does, so it runs as it is written.
   */
  public Program programForAnEmptyInput(Set<String> fed, @Nullable List<String> outputs) {
    return hasLoop
        ? variant(new Request(overridden(fed), outputs, true))
        : programFor(fed, outputs);
  }

  private Set<String> overridden(Set<String> fed) {
    Set<String> overridden = new HashSet<>(fed);
    overridden.retainAll(overridable);
    return overridden;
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
    Model form = pipeline.source().withGraph(graph);
    return pipeline.plan(
        pipeline.fold(request.asWritten() ? Cells.asWritten(form) : form), outputs != null);
  }

  private Model fold(Graph graph) {
    return pipeline.fold(pipeline.source().withGraph(graph));
  }

  /** Returns the source's graph, in which only these of the initializers are still inputs. */
  private Graph accepting(Set<String> overridden) {
    List<ValueInfo> accepted = new ArrayList<>();
    for (ValueInfo input : source.inputs()) {
      if (!overridable.contains(input.name()) || overridden.contains(input.name())) {
        accepted.add(input);
      }
    }
    return source.withInputs(accepted);
  }

  private List<ValueInfo> declare(List<String> names) {
    Set<String> values = Graphs.definitions(source);
    for (String name : names) {
      if (!values.contains(name)) {
        throw new InvalidDataException(
            "the model has no value \"%s\"; its outputs are %s"
                .formatted(name, Graphs.names(source.outputs())));
      }
    }
    return Graphs.undeclared(names);
  }
}
