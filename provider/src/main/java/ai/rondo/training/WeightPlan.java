package ai.rondo.training;

import ai.rondo.graph.Model;
import ai.rondo.internal.trainer.ParameterChoice;
import ai.rondo.internal.trainer.Weight;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What training does with each of a model's weights, and with its lengths. Rondo goes by what the
 * exporter wrote down, and else by how constants look and are used. This shows what it made of
 * them.
 *
 * @since 0.2.0
 */
public final class WeightPlan {
  /** A weight or a fixed tensor, with the constants that are copies of it. */
  public static final class Entry {
    private final Weight weight;

    private Entry(Weight weight) {
      this.weight = weight;
    }

    /** Returns its name, which is that of one of the model's constants. */
    public String name() {
      return weight.name();
    }

    /** Returns its shape. */
    public int[] shape() {
      return weight.value().shape();
    }

    /** Returns its number of elements. */
    public int size() {
      return weight.value().size();
    }

    /** Returns the paths of the modules that use it, such as {@code encoder.fc}, where known. */
    public List<String> modules() {
      return weight.modules();
    }

    /** Returns the other constants that hold it, equal or transposed, and are saved alike. */
    public List<String> copies() {
      return weight.names().subList(1, weight.copies().size());
    }

    /**
     * Returns why it is left as it is, unless it is trained.
     *
     * @since 0.3.0
     */
    public Optional<String> reason() {
      return weight.whyFixed();
    }

    /**
     * Returns the rows of an embedding that are left as they are.
     *
     * @since 0.3.0
     */
    public List<Integer> paddingRows() {
      return weight.paddingRows();
    }

    /** Returns whether it is left as it is, by default or because the options say so. */
    public boolean isFrozen() {
      return weight.frozen();
    }

    @Override
    public String toString() {
      return name()
          + Arrays.toString(shape())
          + (isFrozen() ? " frozen" : " trained")
          + (copies().isEmpty() ? "" : ", tied to " + copies());
    }
  }

  private final List<Entry> entries;
  private final Map<String, String> lengths;
  private final List<String> warnings;
  private final List<String> settings;

  WeightPlan(ParameterChoice choice, Map<String, String> lengths, Collection<String> warnings) {
    this.lengths = Collections.unmodifiableMap(lengths);
    entries = choice.weights.stream().map(Entry::new).toList();
    this.warnings = Stream.concat(choice.refusal().stream(), warnings.stream()).toList();
    settings = List.copyOf(choice.settings);
  }

  /**
   * Returns the plan for training all of a model's outputs with the default options. {@link
   * Trainer#plan} gives that of a particular run.
   */
  public static WeightPlan of(Model model) {
    return new WeightPlan(ParameterChoice.of(model), Map.of(), List.of());
  }

  /**
   * Returns the names of the single numbers, such as an epsilon or an exponent, that nothing marks
   * as learned. They are fixed, and not among the entries.
   *
   * @since 0.3.0
   */
  public List<String> settings() {
    return settings;
  }

  /** Returns the tensors that the trained outputs depend on, in the model's order. */
  public List<Entry> entries() {
    return entries;
  }

  /**
   * Returns, for each trained value whose loss the model's own lengths mask, the input or other
   * value that holds them. Only a trainer's plan has any.
   */
  public Map<String, String> lengths() {
    return lengths;
  }

  /**
   * Returns why a step will be refused, if it will, and how a resumed run differs from a new one.
   */
  public List<String> warnings() {
    return warnings;
  }
}
