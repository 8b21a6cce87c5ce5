package ai.rondo.internal.ops.signal;

import ai.rondo.internal.operator.Operator;
import org.jspecify.annotations.Nullable;

/** Finds this package's operators by name, for the registry of built-in operators. */
public final class SignalOperators {
  private SignalOperators() {}

  /** Returns the factory of one of this package's operators, and otherwise null. */
  public static Operator.@Nullable Factory find(String operator) {
    return switch (operator) {
      case "BlackmanWindow" -> SignalTables.cosineWindow(0.42, 0.5, 0.08);
      case "DFT" -> node -> new Dft(node)::forward;
      case "HammingWindow" -> SignalTables.cosineWindow(25.0 / 46, 21.0 / 46, 0);
      case "HannWindow" -> SignalTables.cosineWindow(0.5, 0.5, 0);
      case "MelWeightMatrix" -> SignalTables::mel;
      case "STFT" -> Stft::forward;
      case "ai.rondo::DFTGrad" -> node -> new Dft(node)::gradient;
      case "ai.rondo::STFTGrad" -> Stft::gradient;
      default -> null;
    };
  }
}
