package ai.rondo.internal.pytorch;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.network.LayerParameters;
import ai.rondo.internal.network.Weight;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;

/** Reads the layers of PyTorch's recurrent modules and of the sru package. */
public final class RecurrentModules {
  static final String REPARAMETRISED =
      "weight_norm is the only reparametrisation that can be imported; remove this one before"
          + " saving";

  private static final String SRU_LAYER = "rnn_lst\\.\\d+\\.";

  private RecurrentModules() {}

  /**
   * Returns the layers, first to last. A key of the module that would change its results is either
   * used or refused.
   *
   * @param bidirectional whether the module is known to be; only sru's keys don't tell
   */
  public static List<LayerParameters> read(StateDict keys, boolean bidirectional) {
    if (keys.hasKeysUnder("rnn_lst.")) {
      return sru(keys, bidirectional ? 2 : 1);
    }
    keys.refuse(
        "parametrizations\\.\\w+\\.(original$|\\d)|(weight|bias)_\\w+_(orig|mask)$",
        REPARAMETRISED);
    return keys.hasWeight("", "weight_ih") && !keys.hasWeight("", "weight_ih_l0")
        ? List.of(cell(keys, bidirectional))
        : pytorch(keys, bidirectional);
  }

  /** Reads an RNNCell, GRUCell or LSTMCell, which is one direction of one layer. */
  private static LayerParameters cell(StateDict keys, boolean bidirectional) {
    if (bidirectional) {
      throw new InvalidDataException(
          "the module is a single cell (weight_ih, weight_hh), which has only one direction");
    }
    LayerParameters layer = direction(keys, "");
    keys.refuse(
        "(parametrizations\\.)?(weight|bias)_(ih|hh|ch|hr)", "no place for that in " + layer);
    return layer;
  }

  private static List<LayerParameters> pytorch(StateDict keys, boolean bidirectional) {
    boolean reverse = bidirectional || keys.hasWeight("", "weight_ih_l0_reverse");
    List<LayerParameters> layers = new ArrayList<>();
    do {
      String suffix = "_l" + layers.size();
      LayerParameters forward = direction(keys, suffix);
      layers.add(
          reverse
              ? keys.inLayer(
                  "*" + suffix, () -> forward.andReverse(direction(keys, suffix + "_reverse")))
              : forward);
    } while (keys.hasWeight("", "weight_ih_l" + layers.size()));
    keys.refuse(
        "(parametrizations\\.)?(weight|bias)_(ih|hh|hr)_l\\d",
        "no place for that in " + layers.size() + " layers that begin with " + layers.get(0));
    return layers;
  }

  private static LayerParameters direction(StateDict keys, String suffix) {
    Weight input = keys.takeWeight("", "weight_ih" + suffix);
    Weight recurrent = keys.takeWeight("", "weight_hh" + suffix);
    Weight projection =
        keys.hasWeight("", "weight_hr" + suffix) ? keys.takeWeight("", "weight_hr" + suffix) : null;
    // PyTorch gives biases to every layer or to none.
    List<Tensor> biases =
        keys.hasKeysUnder("bias_ih") || keys.hasKeysUnder("bias_hh")
            ? List.of(keys.take("bias_ih" + suffix), keys.take("bias_hh" + suffix))
            : List.of();
    return keys.inLayer(
        "*" + suffix, () -> LayerParameters.fromPyTorch(input, recurrent, biases, projection));
  }

  private static List<LayerParameters> sru(StateDict keys, int directions) {
    keys.refuse(
        SRU_LAYER + "(weight_proj|transform_module|custom_m)|input_to_hidden\\.",
        "projections and custom transforms have no form in the SRU operator");
    keys.refuse(
        SRU_LAYER + "\\w*layer_norm|ln_lst\\.",
        "layer normalisation has no form in the SRU operator");
    List<LayerParameters> layers = new ArrayList<>();
    do {
      layers.add(sruLayer(keys, "rnn_lst." + layers.size() + ".", directions));
    } while (keys.hasWeight("rnn_lst." + layers.size() + ".", "weight"));
    keys.refuse("rnn_lst\\.", "no place for that in " + layers.size() + " layers of SRU");
    return layers;
  }

  private static LayerParameters sruLayer(StateDict keys, String layer, int directions) {
    Weight weight = keys.takeWeight(layer, "weight");
    Tensor bias = keys.take(layer + "bias");
    // Early releases of the sru package store neither of these keys.
    Tensor cellWeights = keys.has(layer + "weight_c") ? keys.take(layer + "weight_c") : null;
    Tensor scale =
        keys.has(layer + "scale_x") ? keys.take(layer + "scale_x") : Tensor.of(new float[] {1}, 1);
    return keys.inLayer(
        layer + "*",
        () ->
            LayerParameters.fromSruInterleaved(
                weight,
                bias,
                cellWeights,
                directions,
                Weight.column("scale_x", scale.size() == 1 ? scale.reshape(1) : scale, 1)
                    .values()
                    .toFloatArray()[0]));
  }
}
