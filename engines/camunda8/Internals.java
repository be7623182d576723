package engines;

import io.camunda.zeebe.logstreams.log.LogAppendEntry;
import io.camunda.zeebe.logstreams.log.LogStream;
import io.camunda.zeebe.logstreams.log.WriteContext;
import io.camunda.zeebe.protocol.impl.encoding.MsgPackConverter;
import io.camunda.zeebe.protocol.impl.record.RecordMetadata;
import io.camunda.zeebe.protocol.impl.record.value.usertask.UserTaskRecord;
import io.camunda.zeebe.protocol.record.RecordType;
import io.camunda.zeebe.protocol.record.ValueType;
import io.camunda.zeebe.protocol.record.intent.UserTaskIntent;
import io.camunda.zeebe.scheduler.clock.ControlledActorClock;
import java.lang.reflect.Field;
import java.util.Map;
import org.agrona.concurrent.UnsafeBuffer;

/** The two things that the test engine has no method for. They rest on private fields of the pinned version. */
record Internals(Object engine) {
    ControlledActorClock clock() {
        return field("clock", ControlledActorClock.class);
    }

    /** Writes the command that the REST API would, which the test engine lacks. */
    void completeUserTask(long key, Map<String, Object> variables) {
        UserTaskRecord task = new UserTaskRecord()
                .setUserTaskKey(key)
                .setVariables(new UnsafeBuffer(MsgPackConverter.convertToMsgPack(Json.print(variables))));
        RecordMetadata command = new RecordMetadata()
                .recordType(RecordType.COMMAND)
                .valueType(ValueType.USER_TASK)
                .intent(UserTaskIntent.COMPLETE);
        var written = field("logStream", LogStream.class)
                .newLogStreamWriter()
                .tryWrite(WriteContext.internal(), LogAppendEntry.of(key, command, task));
        if (written.isLeft()) {
            throw new Stop("cannot complete a user task: " + written.getLeft());
        }
    }

    private <T> T field(String name, Class<T> type) {
        try {
            Field field = engine.getClass().getDeclaredField(name);
            field.setAccessible(true);
            return type.cast(field.get(engine));
        } catch (ReflectiveOperationException e) {
            throw new Stop("this version of the test engine has no field " + name, e);
        }
    }
}
