package ai.rondo.internal.keras.saved;

import java.util.ArrayList;
import java.util.List;

/**
 * Finds each layer's weights in an .h5 file. That has one list for each outermost layer: first the
 * trainable weights of all that is inside it, and then the others. So the list can be divided only
 * by counting.
 */
final class WeightLists {
  /** A layer that holds no other, with its numbers of trainable weights and of all weights. */
  private record Share(Layer layer, int trainable, int all) {
    int others() {
      return all - trainable;
    }
  }

  private WeightLists() {}

  /** Divides the list of an outermost layer among the layers inside it. */
  static void assign(Layer outermost, List<String> paths, Saver saver) {
    List<Share> shares = shares(outermost, true, saver);
    int expected = shares.stream().mapToInt(Share::all).sum();
    if (paths.size() != expected) {
      throw outermost
          .settings()
          .invalid("the file lists " + paths.size() + " weights for it, expected " + expected);
    }
    int trainable = 0;
    int other = shares.stream().mapToInt(Share::trainable).sum();
    for (Share share : shares) {
      List<String> own = new ArrayList<>(paths.subList(trainable, trainable + share.trainable));
      own.addAll(paths.subList(other, other + share.others()));
      share.layer.setWeights(own);
      trainable += share.trainable;
      other += share.others();
    }
  }

  private static List<Share> shares(Layer layer, boolean inTrainable, Saver saver) {
    Config settings = layer.settings();
    boolean trainable = inTrainable && settings.flag("trainable", true);
    if (!layer.parts().isEmpty()) {
      // A frozen model of Keras 2 keeps the order that its layers' own flags give.
      boolean inner = (settings.isModel() && !saver.isKeras3()) ? inTrainable : trainable;
      return layer.parts().stream().flatMap(part -> shares(part, inner, saver).stream()).toList();
    }
    int learned = learned(settings);
    return List.of(new Share(layer, trainable ? learned : 0, learned + measured(settings)));
  }

  private static int learned(Config layer) {
    return switch (layer.type().replaceFirst("(Cell|\\dD)$", "")) {
      case "Embedding", "PReLU" -> 1;
      case "Dense", "Conv" -> 1 + one(layer, "use_bias");
      case "SimpleRNN", "GRU", "LSTM", "ConvLSTM" -> 2 + one(layer, "use_bias");
      case "MultiHeadAttention" -> 4 + 4 * one(layer, "use_bias");
      case "BatchNormalization", "LayerNormalization" -> one(layer, "scale") + one(layer, "center");
      case "AdditiveAttention" -> one(layer, "use_scale");
      case "Attention" ->
          one(layer, "use_scale") + (layer.text("score_mode", "dot").equals("dot") ? 0 : 1);
      default -> 0;
    };
  }

  /** Returns the number of weights that hold statistics of the data. */
  private static int measured(Config layer) {
    return switch (layer.type()) {
      case "BatchNormalization" -> 2;
      case "Normalization" -> layer.has("mean") ? 0 : 3;
      default -> 0;
    };
  }

  private static int one(Config layer, String flag) {
    return layer.flag(flag, true) ? 1 : 0;
  }
}
