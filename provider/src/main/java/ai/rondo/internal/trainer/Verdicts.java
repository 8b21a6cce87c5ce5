package ai.rondo.internal.trainer;

import ai.rondo.graph.Model;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.tensor.Tensor;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Says of each of a model's constants whether the network learned it, and if not, why it is fixed.
 * The first of these that has an answer decides:
 *
 * <ol>
 *   <li>the {@link ExportRecord}
 *   <li>how a constant looks and where it lies: {@link FixedLooks}
 *   <li>its name, if the file kept the names of a module's tensors
 *   <li>what it is used for: {@link WeightRoles}
 * </ol>
 */
final class Verdicts {
  /** The usual names of buffers, as the last part of a path. */
  private static final Pattern BUFFER_NAME =
      Pattern.compile(
          "(?i)(.*_)?(means?|i?std(dev|s)?|var(iance)?|min|max|eps(ilon)?|mask|buffer|inv_freq)_?"
              + "|(mean|std)_.*");

  /** The PyTorch operators that only scale or shift a tensor. */
  private static final Set<String> LINEAR = Set.of("add", "div", "mul", "neg", "rsub", "sub");

  /** The older exporter's name for a tensor that was neither a parameter nor a stored buffer. */
  private static final Pattern WRITTEN = Pattern.compile(".*/Constant(_\\d+)?_output_0");

  private final Map<String, Tensor> values;
  private final WeightUses uses;
  private final ExportRecord record;
  private final Set<String> used;
  private final Set<String> states;
  private final Set<String> named;
  private final Map<String, String> looks;
  private final Map<String, Optional<ExportRecord.Origin>> origins = new HashMap<>();
  private final Set<String> absent;
  private final boolean pyTorch;

  /** False for a scripted module that was frozen, whose weights are Constant nodes too. */
  private final boolean namesWeights;

  Verdicts(ModelConstants constants, WeightUses uses) {
    this.uses = uses;
    Model model = constants.original();
    values = constants.values();
    record = new ExportRecord(model.graph());
    pyTorch = ModulePaths.isPyTorch(model);
    values.keySet().forEach(name -> origins.put(name, record.originOf(name)));
    absent = record.absentFrom(values.keySet());
    used = new HashSet<>(constants.learned());
    // One number that fills a tensor, such as the zeros of a state, is no table or matrix.
    used.removeIf(
        name ->
            value(name).shape().length == 0
                && uses.direct(name).stream()
                    .anyMatch(use -> use.node().operator().equals("Expand")));
    states = WeightRoles.initialStates(constants.unlooped(), values);
    named = pyTorch && record.isEmpty() ? ModulePaths.attributes(values.keySet()) : Set.of();
    namesWeights =
        !named.isEmpty()
            && used.stream()
                .filter(WRITTEN.asMatchPredicate())
                .flatMap(name -> uses.of(name).stream())
                .noneMatch(
                    use ->
                        Recurrence.isRecurrent(use.node())
                            || use.node().operator().startsWith("Conv"));
    Map<String, Tensor> undecided = new HashMap<>(values);
    undecided.keySet().removeIf(name -> !used.contains(name) && !named.contains(name));
    looks = FixedLooks.in(constants.unlooped(), undecided, uses);
  }

  /** Returns whether a constant is a single number that nothing marks as a module's tensor. */
  boolean isSetting(String name) {
    return value(name).size() <= 1
        && sourcesOf(name).isEmpty()
        && !used.contains(name)
        && !named.contains(name);
  }

  /** Returns whether a constant could be a weight at all, as a running statistic could not. */
  boolean isWeightLike(String name) {
    return used.contains(name) || sourcesOf(name).stream().anyMatch(record::isParameter);
  }

  /** Returns why a constant is fixed, or nothing if it is trained. */
  Optional<String> whyFixed(String name) {
    if (uses.of(name).stream().anyMatch(use -> WeightRoles.isStatistic(use.node(), use.input()))) {
      return Optional.of("a running statistic");
    }
    Optional<ExportRecord.Origin> origin = originOf(name);
    if (origin.isPresent()) {
      return byOrigin(origin.get());
    }
    Set<String> passed = record.argumentsAround(name);
    passed.retainAll(absent);
    if (used.contains(name) && !passed.isEmpty()) {
      return byOrigin(new ExportRecord.Origin(List.copyOf(passed), Set.of()));
    }
    if (name.startsWith(MergedConstants.LITERAL)
        || (namesWeights && WRITTEN.matcher(name).matches() && !states.contains(name))) {
      return Optional.of("a constant of the module's code");
    }
    if (looks.containsKey(name)) {
      return Optional.of(looks.get(name));
    }
    if (named.contains(name)) {
      return Optional.of("named as a buffer is")
          .filter(reason -> BUFFER_NAME.matcher(ModulePaths.lastPart(name)).matches());
    }
    if (states.contains(name)) {
      return Optional.of("an initial state that was not learned")
          .filter(reason -> !isLearnedState(value(name)));
    }
    return Optional.of("not used as a layer's weights are").filter(reason -> !used.contains(name));
  }

  private Optional<String> byOrigin(ExportRecord.Origin origin) {
    List<String> sources = origin.sources();
    if (sources.isEmpty()) {
      return Optional.of("a constant of the module's code");
    }
    if (sources.stream().noneMatch(record::isParameter)) {
      return Optional.of("a buffer in the exporter's list");
    }
    List<String> steps =
        origin.steps().stream()
            .filter(step -> !new ExportRecord.Origin(sources, Set.of(step)).isRearranged())
            .toList();
    // A multiple of a parameter may take any value, unless the parameter is also there by itself.
    boolean scaled =
        LINEAR.containsAll(steps)
            && sources.size() == 1
            && values.keySet().stream().filter(c -> sourcesOf(c).contains(sources.get(0))).count()
                == 1;
    return steps.isEmpty() || scaled
        ? Optional.empty()
        : Optional.of(
            "folded from " + String.join(", ", sources) + " through " + String.join(", ", steps));
  }

  /** A learned state has values of its own, and one row that every sample starts from. */
  private static boolean isLearnedState(Tensor state) {
    int[] shape = state.shape();
    return !Ties.isTrivial(state) && (shape.length < 2 || shape[shape.length - 2] == 1);
  }

  /** Returns false if the file shows that two equal constants are different tensors. */
  boolean mayBeOne(String first, String second) {
    if (!sourcesOf(first).isEmpty() && !sourcesOf(second).isEmpty()) {
      return !Collections.disjoint(sourcesOf(first), sourcesOf(second));
    }
    if (named.contains(first) || named.contains(second)) {
      return !named.contains(first) || !named.contains(second);
    }
    // A clone has all of its original's tensors, where layers that share a matrix differ in others.
    String one = ModulePaths.ofConstant(first, uses);
    String other = ModulePaths.ofConstant(second, uses);
    return !pyTorch
        || !record.isEmpty()
        || one.isEmpty()
        || other.isEmpty()
        || ModulePaths.isSameModule(one, other)
        || !tensorsOf(one).equals(tensorsOf(other));
  }

  /** Returns the names of the module's tensors that a constant was made from, where known. */
  List<String> sourcesOf(String constant) {
    return originOf(constant).map(ExportRecord.Origin::sources).orElse(List.of());
  }

  /** Returns the parameters that the file lists, and that no constant stands for. */
  List<String> lostParameters() {
    return record.lostParameters(
        values.keySet(), used.stream().filter(name -> originOf(name).isEmpty()).toList());
  }

  private Map<String, Tensor> tensorsOf(String module) {
    return named.stream()
        .filter(name -> name.startsWith(module + "."))
        .collect(Collectors.toMap(name -> name.substring(module.length()), this::value));
  }

  private Optional<ExportRecord.Origin> originOf(String constant) {
    return origins.getOrDefault(constant, Optional.empty());
  }

  private Tensor value(String constant) {
    return Objects.requireNonNull(values.get(constant));
  }
}
