package ai.rondo.internal.inspect;

import ai.rondo.data.Batch;
import ai.rondo.data.Dataset;
import ai.rondo.data.Forecaster;
import ai.rondo.data.Series;
import ai.rondo.data.Windowing;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.graph.Recurrence;
import ai.rondo.internal.schema.Description;
import ai.rondo.internal.tensor.Slices;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Trainer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Finds data so far from a model's scale that its results would mean nothing. */
public final class Scale {
  /** Data that is typically smaller than this is never called large. */
  private static final double LARGE = 4;

  /** Gates are flat where what enters them is typically larger than this. */
  private static final double SATURATING = 3;

  /** What a row of freshly seeded input weights typically multiplies its input by. */
  private static final double USUAL_GAIN = 0.2;

  /** Targets are out of reach at this multiple of the outputs, or of 1 if that is more. */
  private static final double FAR = 100;

  private static final int SAMPLES = 8;
  private static final String WAY_OUT =
      "; rescale the data, or let \"rondo train --new\" make a model that takes any scale";

  private Scale() {}

  /** Warns if an input goes unscaled into a recurrent layer, whose gates it would saturate. */
  public static void checkInput(Model model, String input, Tensor values, Consumer<String> notes) {
    double size = values.type() == ElementType.STRING ? 0 : rms(values);
    if (!(size > LARGE)) {
      return;
    }
    Set<String> unscaled = new HashSet<>(Set.of(input));
    for (Node node : model.graph().nodes()) {
      if (!unscaled.contains(node.input(0))) {
        continue;
      }
      if (Description.of(node).rearranges()) {
        unscaled.add(node.output(0));
      } else if (Recurrence.isRecurrent(node) && size * gain(model, node) > SATURATING) {
        notes.accept(
            String.format(
                Locale.ROOT,
                "the values for input \"%s\" are around %.3g in size, far beyond the model's"
                    + " scale, and will saturate its %s%s",
                input,
                size,
                node.operator(),
                WAY_OUT));
        return;
      }
    }
  }

  /** Tells what {@link #checkInput} does, and of targets far larger than what the model gives. */
  public static void checkTraining(
      Model model, Trainer trainer, Dataset data, String output, Consumer<String> notes) {
    int count = data.fixedBatchSize().orElse(Math.min(SAMPLES, data.size()));
    Batch batch =
        data.batch(
            IntStream.range(0, count).map(i -> (int) ((long) i * data.size() / count)).toArray());
    batch.inputs().forEach((name, values) -> checkInput(model, name, values, notes));
    double wanted = rms(batch.target());
    if (!(wanted > LARGE)) {
      return;
    }
    Tensor found = trainer.predict(batch.inputs()).get(output);
    // Labels are fewer than their scores, and their size means nothing.
    if (found != null && found.size() == batch.target().size()) {
      checkTargets(wanted, rms(found), notes);
    }
  }

  /**
   * Tells what {@link #checkInput} does of each series' last window, and of a forecast that is far
   * smaller than every target in that window.
   */
  public static void checkForecasts(
      Model model, Forecaster forecaster, List<Series> series, Consumer<String> notes) {
    Windowing windowing = forecaster.windowing();
    String input = Inputs.required(model.graph()).get(0).name();
    for (Series one : series.stream().filter(forecaster::canForecast).toList()) {
      int[] rows = IntStream.range(one.rows() - windowing.window(), one.rows()).toArray();
      checkInput(model, input, Slices.take(one.values(windowing.columns()), 0, rows), notes);
      double least =
          Arrays.stream(Slices.take(one.values(windowing.targets()), 0, rows).toDoubleArray())
              .map(Math::abs)
              .min()
              .orElse(0);
      if (least > FAR) {
        checkTargets(least, rms(forecaster.forecast(one)), notes);
      }
    }
  }

  private static void checkTargets(double wanted, double found, Consumer<String> notes) {
    if (wanted > FAR * Math.max(1, found)) {
      notes.accept(
          String.format(
              Locale.ROOT,
              "the targets are around %.3g in size, far beyond the model's scale, whose outputs are"
                  + " around %.3g%s",
              wanted,
              found,
              WAY_OUT));
    }
  }

  private static double gain(Model model, Node node) {
    Tensor weights = model.graph().initializers().get(node.input(1));
    return weights == null || weights.shape().length != 3
        ? USUAL_GAIN
        : rms(weights) * Math.sqrt(weights.shape()[2]);
  }

  private static double rms(Tensor values) {
    return Math.sqrt(
        Arrays.stream(values.toDoubleArray())
            .filter(Double::isFinite)
            .map(value -> value * value)
            .average()
            .orElse(0));
  }
}
