package engines;

import io.grpc.ManagedChannel;
import io.grpc.ServerBuilder;
import io.grpc.ServerProvider;
import io.grpc.ServerRegistry;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultEventLoopGroup;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.local.LocalAddress;
import io.netty.channel.local.LocalChannel;
import io.netty.channel.local.LocalServerChannel;
import java.net.InetSocketAddress;

/** The test engine would listen on every interface. With this provider its gateway opens no socket, or one on loopback. */
final class LocalTransport extends ServerProvider {
    private static final EventLoopGroup LOOP = new DefaultEventLoopGroup(1);
    private static int lastPort;
    private static boolean usesLoopback;

    static {
        ServerRegistry.getDefaultRegistry().register(new LocalTransport());
    }

    private LocalTransport() {}

    /** A number that names a server within this JVM. */
    static int newPort() {
        return ++lastPort;
    }

    /** From now on a port is a real one. */
    static void useLoopback() {
        usesLoopback = true;
    }

    static ManagedChannel connect(int port) {
        return NettyChannelBuilder.forAddress(address(port))
                .channelType(LocalChannel.class, LocalAddress.class)
                .eventLoopGroup(LOOP)
                .withOption(ChannelOption.SO_KEEPALIVE, null)
                .usePlaintext()
                // A refusal comes in a header, and one that lists many faults is long.
                .maxInboundMetadataSize(Integer.MAX_VALUE)
                .build();
    }

    private static LocalAddress address(int port) {
        return new LocalAddress("zeebe-" + port);
    }

    @Override
    protected ServerBuilder<?> builderForPort(int port) {
        if (usesLoopback) {
            return NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", port));
        }
        return NettyServerBuilder.forAddress(address(port))
                .channelType(LocalServerChannel.class)
                .withChildOption(ChannelOption.SO_KEEPALIVE, null)
                .bossEventLoopGroup(LOOP)
                .workerEventLoopGroup(LOOP);
    }

    @Override
    protected boolean isAvailable() {
        return true;
    }

    @Override
    protected int priority() {
        return 10;
    }
}
