package ai.rondo.internal.ops.quantized;

import ai.rondo.internal.operator.Call;
import java.util.List;

/** The orders in which the quantised products take their inputs. A is always the first. */
@SuppressWarnings("ImmutableEnumChecker") // The lists are immutable.
public enum Ports {
  INTEGER("A B a_zero_point b_zero_point"),
  Q_LINEAR("A a_scale a_zero_point B b_scale b_zero_point y_scale y_zero_point C"),
  Q_GEMM("A a_scale a_zero_point B b_scale b_zero_point C y_scale y_zero_point"),
  TO_FLOAT("A B a_scale b_scale a_zero_point b_zero_point bias"),
  DYNAMIC("A B b_scale b_zero_point bias");

  private final List<String> names;

  Ports(String names) {
    this.names = List.of(names.split(" "));
  }

  /** Returns an input's position, or −1 if the operator has no such input. */
  int of(String name) {
    return names.indexOf(name);
  }

  /** Returns the scales and zero points of A, B or Y, which is a stack of so many matrices. */
  Scales scales(Call call, String tensor, int matrices, int lines) {
    String scale = tensor + "_scale";
    String zero = tensor + "_zero_point";
    return new Scales(
        new Lines(call, of(scale), scale, matrices, lines),
        new Lines(call, of(zero), zero, matrices, lines));
  }
}
