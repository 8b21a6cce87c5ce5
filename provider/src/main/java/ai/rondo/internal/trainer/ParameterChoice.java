package ai.rondo.internal.trainer;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides which of a model's constants are trained, which are one parameter, and which frozen. */
public final class ParameterChoice {
  private static final int NAMES_SHOWN = 30;

  /**
   * What the caller asked for.
   *
   * @param named the constants to train, or null for every weight that the outputs depend on
   * @param frozen patterns for the weights to leave out, in which {@code *} stands for any text
   * @param tying whether copies are one parameter
   * @param parting whether layers that share a default value each get their own, as {@link
   *     MergedDefaults} describes
   * @param keepPadding whether the zero rows of embeddings stay zero
   */
  public record Wishes(
      @Nullable List<String> named,
      List<String> frozen,
      boolean tying,
      boolean parting,
      boolean keepPadding) {
    public static final Wishes DEFAULT = new Wishes(null, List.of(), true, true, false);

    /**
     * Returns the ways to train exactly a checkpoint's parameters. Its entries don't say which
     * other constants go with each, so the caller takes the way that gives its fingerprint. There
     * is no way if the caller has frozen one of the parameters by its name.
     */
    public List<Wishes> toTrain(List<String> parameters) {
      if (frozen.stream().anyMatch(pattern -> parameters.stream().anyMatch(matcher(pattern)))
          || (named != null && !Set.copyOf(named).equals(Set.copyOf(parameters)))) {
        return List.of();
      }
      return Stream.of(
              new Wishes(parameters, List.of(), tying, true, keepPadding),
              new Wishes(parameters, List.of(), false, true, keepPadding),
              new Wishes(parameters, List.of(), false, false, keepPadding))
          .distinct()
          .toList();
    }
  }

  /** The constants that were chosen from. */
  public final ModelConstants constants;

  /** The weights, trained and frozen, in the model's order. */
  public final List<Weight> weights = new ArrayList<>();

  /** What the user should know about the trained weights. */
  public final List<String> warnings = new ArrayList<>();

  private final Wishes wishes;
  private final Graph graph;
  private final WeightUses uses;
  private final Map<String, Tensor> candidates;
  private final Set<String> matched = new HashSet<>();

  private ParameterChoice(ModelConstants constants, Wishes wishes) {
    this.constants = constants;
    this.wishes = wishes;
    graph = constants.unlooped();
    uses = new WeightUses(graph);
    candidates = new LinkedHashMap<>(constants.values());
    Set<String> eligible = new HashSet<>(constants.learned());
    eligible.addAll(Objects.requireNonNullElse(wishes.named(), List.of()));
    candidates.keySet().retainAll(eligible);
  }

  /**
   * Chooses among the constants of a model.
   *
   * @param outputs the values that losses are taken of
   */
  public static ParameterChoice of(Model model, List<String> outputs, Wishes wishes) {
    ModelConstants constants = new ModelConstants(model);
    if (wishes.parting()) {
      Model parted = MergedDefaults.parted(model, constants.learned());
      if (!parted.graph().nodes().equals(model.graph().nodes())) {
        constants = new ModelConstants(parted);
      }
    }
    ParameterChoice choice = new ParameterChoice(constants, wishes);
    choice.choose(outputs);
    if (wishes.named() == null) {
      choice.warnOfUntrained(ModulePaths.tensorsOf(model), outputs);
    }
    return choice;
  }

  private void choose(List<String> outputs) {
    Set<String> chosen = wanted(outputs);
    // A group of copies is named after its first constant, so the requested constants go first.
    Map<String, Tensor> ordered = new LinkedHashMap<>(candidates);
    ordered.keySet().retainAll(chosen);
    ordered.putAll(candidates);
    Map<String, String> looks = FixedLooks.in(graph, candidates, uses);
    for (List<Ties.Copy> copies : Ties.among(ordered, wishes.tying())) {
      if (chosen.contains(copies.get(0).name())) {
        add(copies, looks);
      }
    }
    for (String pattern : wishes.frozen()) {
      if (!matched.contains(pattern)) {
        List<String> modules =
            weights.stream().flatMap(weight -> weight.modules().stream()).distinct().toList();
        throw new InvalidDataException(
            "no weight to freeze matches \""
                + pattern
                + "\"; the weights are "
                + some(weights.stream().map(Weight::name).toList())
                + (modules.isEmpty() ? "" : ", in the modules " + some(modules)));
      }
    }
  }

  /**
   * The graph uses a learned scalar or initial state just as it uses a fixed one. Only its name
   * shows that PyTorch may have learned it.
   */
  private void warnOfUntrained(List<String> moduleTensors, List<String> outputs) {
    List<String> untrained = new ArrayList<>(moduleTensors);
    untrained.removeAll(candidates.keySet());
    untrained.retainAll(wanted(outputs));
    if (!untrained.isEmpty()) {
      warnings.add(
          "the module's tensors "
              + some(untrained)
              + " are not used as a layer's weights are, and so are not trained; if PyTorch learned"
              + " them, name all the weights with the Java option TrainingOptions.withParameters");
    }
  }

  /** Returns the constants that the caller named, or else all that the outputs depend on. */
  private Set<String> wanted(List<String> outputs) {

    Set<String> needed = new LinkedHashSet<>(constants.values().keySet());
    needed.retainAll(
        Graphs.computing(graph.withInputs(List.of()), outputs).initializers().keySet());
    List<String> named = wishes.named();
    if (named == null) {
      return needed;
    }
    for (String name : named) {
      if (!needed.contains(name)) {
        throw new InvalidDataException(
            "%s depends on no floating-point constant \"%s\", expected one of %s"
                .formatted(quoted(outputs), name, some(needed)));
      }
    }
    return new HashSet<>(named);
  }

  private void add(List<Ties.Copy> copies, Map<String, String> looks) {
    Set<String> modules = new LinkedHashSet<>();
    Set<String> aliases = new HashSet<>();
    List<PaddingRows> padding = new ArrayList<>();
    for (Ties.Copy copy : copies) {
      aliases.add(copy.name());
      for (WeightUses.Use use : uses.of(copy.name())) {
        String module = ModulePaths.of(use.node());
        if (!module.isEmpty()) {
          modules.add(module);
          if (!copy.name().startsWith(module + ".")) {
            aliases.add(module + "." + ModulePaths.parameterName(use.node(), use.input()));
          }
        }
      }
      padding.add(PaddingRows.of(copy, uses));
    }
    aliases.addAll(modules);
    padding.removeIf(rows -> rows.rows().isEmpty());
    List<String> patterns =
        wishes.frozen().stream()
            .filter(pattern -> aliases.stream().anyMatch(matcher(pattern)))
            .toList();
    matched.addAll(patterns);
    boolean frozen = !patterns.isEmpty();
    weights.add(
        new Weight(
            copies, List.copyOf(modules), frozen, wishes.keepPadding() ? padding : List.of()));
    String name = copies.get(0).name();
    if (!frozen && wishes.named() == null && looks.containsKey(name)) {
      warnings.add(
          "\"%s\" looks like %s, but is trained;".formatted(name, looks.get(name))
              + " if it is fixed, freeze it with TrainingOptions.withFrozen");
    }
    if (!frozen && !wishes.keepPadding() && !padding.isEmpty()) {
      warnings.add(
          "the zero rows %s of \"%s\" look like padding, but are trained;"
                  .formatted(some(padding.get(0).rows()), padding.get(0).table().name())
              + " TrainingOptions.withPaddingRowsKept keeps them zero");
    }
  }

  private static Predicate<String> matcher(String pattern) {
    String expression =
        Arrays.stream(pattern.split("\\*", -1))
            .map(Pattern::quote)
            .collect(Collectors.joining(".*"));
    return Pattern.compile(expression, Pattern.DOTALL).asMatchPredicate();
  }

  /** Names some values for a message. */
  static String quoted(List<String> values) {
    return values.stream().collect(Collectors.joining("\" with \"", "\"", "\""));
  }

  private static String some(Collection<?> items) {
    return items.stream().limit(NAMES_SHOWN).toList()
        + (items.size() > NAMES_SHOWN ? " and " + (items.size() - NAMES_SHOWN) + " more" : "");
  }
}
