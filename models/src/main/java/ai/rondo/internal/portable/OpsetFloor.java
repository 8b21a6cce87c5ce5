package ai.rondo.internal.portable;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Patch;
import ai.rondo.internal.schema.Schemas;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Raises a model to opset 9, the first with a Scan that the forms can use. */
final class OpsetFloor {
  private static final int FLOOR = 9;
  private static final int FLOOR_IR_VERSION = 4;

  private OpsetFloor() {}

  /** Returns whether the model's opset is too old for the forms. */
  static boolean isBelow(Model model) {
    return model.opsets().getOrDefault("", FLOOR) < FLOOR;
  }

  /** Returns the model at opset 9 or later, computing the same. */
  static Model raise(Model model) {
    int opset = model.opsets().getOrDefault("", FLOOR);
    if (opset < Schemas.MIN_OPSET) {
      throw new UnsupportedModelException(
          "opset "
              + opset
              + " is older than "
              + Schemas.MIN_OPSET
              + "; upgrade the model with onnx.version_converter");
    }
    Model raised =
        isBelow(model) ? Patch.apply(model, (node, patch) -> List.of(raise(node))) : model;
    return withIrVersion(raised.withOpset("", Math.max(opset, FLOOR)), FLOOR_IR_VERSION);
  }

  /** Opsets 8 and 9 only widened what operators accept, but for the three named here. */
  private static Node raise(Node node) {
    Map<String, Attribute> attributes = new LinkedHashMap<>(node.attributes());
    boolean changed =
        switch (node.operator()) {
          case "Scan", "Upsample" -> true;
          case "BatchNormalization" -> Attribute.of(0).equals(attributes.remove("spatial"));
          default -> false;
        };
    if (changed) {
      throw new UnsupportedModelException(
          node.label()
              + ": means something else at opset 9, which portable forms need; upgrade the model"
              + " with onnx.version_converter");
    }
    return node.withAttributes(attributes);
  }

  /** Returns the model with at least this version of the file format. */
  static Model withIrVersion(Model model, int least) {
    return new Model(
        Math.max(model.irVersion(), least),
        model.opsets(),
        model.graph(),
        model.functions(),
        model.metadata(),
        model.extras());
  }
}
