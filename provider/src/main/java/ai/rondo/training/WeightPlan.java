package ai.rondo.training;

import ai.rondo.graph.Model;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.trainer.ParameterChoice;
import ai.rondo.internal.trainer.Weight;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * What training does with each of a model's weights, and with its lengths. ONNX doesn't mark
 * weights, so Rondo goes by how constants are used, and this shows what it made of them.
 *
 * @since 0.2.0
 */
public final class WeightPlan {
  /** One parameter: a weight, with the constants that are copies of it. */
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

    /** Returns whether the options leave it as it is. */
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

  WeightPlan(ParameterChoice choice, Map<String, String> lengths, Collection<String> warnings) {
    this.lengths = Collections.unmodifiableMap(lengths);
    entries = choice.weights.stream().map(Entry::new).toList();
    this.warnings = List.copyOf(warnings);
  }

  /**
   * Returns the plan for training all of a model's outputs with the default options. {@link
   * Trainer#plan} gives that of a particular run.
   */
  public static WeightPlan of(Model model) {
    ParameterChoice choice =
        ParameterChoice.of(
            model, Graphs.names(model.graph().outputs()), ParameterChoice.Wishes.DEFAULT);
    return new WeightPlan(choice, Map.of(), choice.warnings);
  }

  /** Returns the weights that the trained outputs depend on, in the model's order. */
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
   * Returns what the user should look at before training, such as a trained constant that looks
   * like a fixed filter bank.
   */
  public List<String> warnings() {
    return warnings;
  }
}
