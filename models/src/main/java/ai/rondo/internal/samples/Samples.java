package ai.rondo.internal.samples;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.io.ModelFiles;
import ai.rondo.models.NetworkBuilder;
import ai.rondo.models.RecurrentStack;
import ai.rondo.models.SequenceLayout;
import java.nio.file.Path;

/** Makes the files in {@code models/samples}. */
public final class Samples {
  private Samples() {}

  /** Writes the samples into the folder that the one argument names. */
  public static void main(String[] args) {
    if (args.length != 1) {
      throw new InvalidDataException(
          "there are " + args.length + " arguments, expected only the folder to write to");
    }
    ModelFiles.write(forecaster(), Path.of(args[0], "lstm_forecaster.onnx"));
  }

  /**
   * Returns a two-layer LSTM with seeded weights, from a series [N,T,1] to its next value [N,1].
   */
  static Model forecaster() {
    return NetworkBuilder.features(1)
        .layout(SequenceLayout.BATCH_FIRST)
        .recurrent(RecurrentStack.lstm(24).layers(2))
        .lastStep()
        .linear(1)
        .seed(1)
        .build();
  }
}
