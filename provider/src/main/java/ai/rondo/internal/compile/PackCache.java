package ai.rondo.internal.compile;

import ai.rondo.internal.tensor.DenseTensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;

/** Packed constants, shared among a session's nodes and plans for as long as the originals live. */
public final class PackCache {
  // Arrays compare by identity, which is what is wanted.
  private final Map<Object, Map<List<Object>, Object>> byArray = new WeakHashMap<>();

  synchronized <T> T get(DenseTensor constant, Object key, Function<DenseTensor, T> pack) {
    Map<List<Object>, Object> forms =
        byArray.computeIfAbsent(constant.array(), array -> new HashMap<>());
    @SuppressWarnings("unchecked") // An equal key stands for the same packing function.
    T packed =
        (T) forms.computeIfAbsent(List.of(key, constant.toString()), form -> pack.apply(constant));
    return packed;
  }
}
