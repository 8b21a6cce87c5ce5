package ai.rondo.internal.keras;

import ai.rondo.internal.keras.saved.Config;
import ai.rondo.internal.keras.saved.Layer;
import ai.rondo.internal.keras.saved.Saver;
import java.util.List;

/**
 * The cells of one recurrent layer or direction, each of which feeds the next.
 *
 * @param backwards whether it goes from the last step to the first
 */
record CellStack(Layer layer, List<Layer> cells, boolean backwards) {
  /** Takes SimpleRNN, GRU, LSTM or ConvLSTM, which are their own cell, or RNN around cells. */
  static CellStack of(Layer layer, boolean backwards) {
    if (!layer.type().equals("RNN")) {
      return new CellStack(layer, List.of(layer), backwards);
    }
    Layer cell = layer.parts().get(0);
    List<Layer> cells = cell.type().equals("StackedRNNCells") ? cell.parts() : List.of(cell);
    if (cells.isEmpty() || !cells.stream().allMatch(each -> each.type().endsWith("Cell"))) {
      throw layer
          .settings()
          .unsupported("expected a SimpleRNNCell, GRUCell or LSTMCell, or a stack of them");
    }
    return new CellStack(layer, cells, backwards);
  }

  Config settings() {
    return layer.settings();
  }

  /** Keras 2 gained zero_output_for_mask together with time_major, and only inside TensorFlow. */
  boolean knowsZeroOutput(Saver saver) {
    return saver.isKeras3() || !settings().peek("time_major").isJsonNull();
  }

  boolean isConvolutional() {
    return layer.type().startsWith("ConvLSTM");
  }
}
