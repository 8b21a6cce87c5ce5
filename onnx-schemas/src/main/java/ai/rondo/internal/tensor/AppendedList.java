package ai.rondo.internal.tensor;

import ai.rondo.tensor.Tensor;
import java.util.AbstractList;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * An immutable list of tensors of one type that shares its array with the list that it extends, so
 * that a loop builds a sequence in linear time.
 */
public final class AppendedList extends AbstractList<Tensor> implements RandomAccess {
  private final AtomicReferenceArray<Tensor> slots;
  private final int size;

  private AppendedList(AtomicReferenceArray<Tensor> slots, int size) {
    this.slots = slots;
    this.size = size;
  }

  /** Returns the tensors and then one more, which the caller has checked to be of their type. */
  public static List<Tensor> of(List<Tensor> tensors, Tensor last) {
    int size = tensors.size();
    // Only the first list to extend another gets the free slot. Any later one copies.
    if (tensors instanceof AppendedList list
        && size < list.slots.length()
        && list.slots.compareAndSet(size, null, last)) {
      return new AppendedList(list.slots, size + 1);
    }
    Tensor[] grown = tensors.toArray(new Tensor[2 * size + 1]);
    grown[size] = last;
    return new AppendedList(new AtomicReferenceArray<>(grown), size + 1);
  }

  @Override
  public Tensor get(int index) {
    return slots.get(Objects.checkIndex(index, size));
  }

  @Override
  public int size() {
    return size;
  }
}
