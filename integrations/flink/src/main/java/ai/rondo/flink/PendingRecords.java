package ai.rondo.flink;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;

/** The current key's records that wait for the watermark, by timestamp, in keyed state. */
final class PendingRecords<I> {
  /** Savepoints know the state by this name. */
  private static final String STATE_NAME = "rondo-pending";

  private final MapState<Long, List<I>> byTime;
  private final TypeSerializer<I> serializer;
  private final boolean recordsAreReused;

  PendingRecords(RuntimeContext runtime, TypeInformation<I> type) {
    serializer = runtime.createSerializer(type);
    recordsAreReused = runtime.isObjectReuseEnabled();
    byTime =
        runtime.getMapState(
            new MapStateDescriptor<>(
                STATE_NAME, LongSerializer.INSTANCE, new ListSerializer<>(serializer)));
  }

  void add(long time, I record) throws IOException {
    List<I> records = take(time);
    records.add(recordsAreReused ? serializer.copy(record) : record);
    try {
      byTime.put(time, records);
    } catch (Exception e) {
      throw new IOException("cannot store a record until its watermark", e);
    }
  }

  boolean isEmpty() throws IOException {
    try {
      return byTime.isEmpty();
    } catch (Exception e) {
      throw new IOException("cannot read the records that wait for a watermark", e);
    }
  }

  /** Returns the timestamps for which records wait, from the earliest. */
  List<Long> times() throws IOException {
    if (isEmpty()) {
      return List.of();
    }
    try {
      return StreamSupport.stream(byTime.keys().spliterator(), false).sorted().toList();
    } catch (Exception e) {
      throw new IOException("cannot read the records that wait for a watermark", e);
    }
  }

  /** Removes the records of one timestamp, and returns them in the order of their arrival. */
  List<I> take(long time) throws IOException {
    try {
      List<I> records = byTime.get(time);
      if (records == null) {
        return new ArrayList<>(1);
      }
      byTime.remove(time);
      return records;
    } catch (Exception e) {
      throw new IOException("cannot read the records that wait for a watermark", e);
    }
  }
}
