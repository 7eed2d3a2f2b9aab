# Listens and sends as port-test.sh describes. It also runs on the Python 2.7 of Enterprise Linux 7.
import errno, os, re, select, signal, socket, sys, time

nonce, limit, ports, targets = sys.argv[1:]
KINDS = {'tcp': socket.SOCK_STREAM, 'udp': socket.SOCK_DGRAM}


def report(*words):
    os.write(1, ('@trial %s\n' % ' '.join(words)).encode())


def listen():
    accepting, lasting, peers = [], [], []
    for name in ports.split():
        port, protocol = name.split('/')
        server = socket.socket(socket.AF_INET, KINDS[protocol])
        server.setblocking(False)
        try:
            if protocol == 'tcp':
                server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            server.bind(('', int(port)))
            if protocol == 'tcp':
                server.listen(socket.SOMAXCONN)
        except socket.error:
            continue
        (accepting if protocol == 'tcp' else lasting).append(server)
        report('listening', name)
    report('ready')
    while True:
        for ready in select.select(accepting + lasting + peers, [], [])[0]:
            try:
                if ready in accepting:
                    peers.append(ready.accept()[0])
                    continue
                text = ready.recv(200).decode('latin-1')
            except socket.error:
                text = ''
            if not text and ready in peers:
                peers.remove(ready)
            for number in re.findall(nonce + r' (\d+)', text):
                report('heard', number)


def outcome(code):
    return 'refused' if code == errno.ECONNREFUSED else 'unreachable'


def send():
    pending, resolved = {}, {}
    for target in targets.split():
        number, name, port, protocol = re.split('[,/]', target)
        if name not in resolved:
            try:
                resolved[name] = socket.gethostbyname(name)
            except socket.error:
                resolved[name] = None
        if resolved[name]:
            pending[number] = (protocol, (resolved[name], int(port)), ('\n%s %s\n' % (nonce, number)).encode())
        else:
            report('tried', number, 'unresolved')
    while True:
        connecting = {}
        # select() takes no descriptor above 1023.
        for number, (protocol, place, message) in list(pending.items())[:1000]:
            client = socket.socket(socket.AF_INET, KINDS[protocol])
            client.setblocking(False)
            try:
                if protocol == 'udp':
                    client.sendto(message, place)
                    report('tried', number, 'sent')
                    continue
                connecting[client] = number
                client.connect(place)
            except socket.error as error:
                if error.errno != errno.EINPROGRESS:
                    connecting.pop(client, None)
                    report('tried', number, outcome(error.errno))
        while connecting:
            answered = select.select([], list(connecting), [], 2)[1]
            if not answered:
                break
            for client in answered:
                number = connecting.pop(client)
                code = client.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
                report('tried', number, outcome(code) if code else 'connected')
                if not code:
                    try:
                        client.send(pending.pop(number)[2])
                    except socket.error:
                        pass
        for number in connecting.values():
            report('tried', number, 'timeout')
        report('round')
        time.sleep(0.25)


child = os.fork()
signal.alarm(int(limit))
listen() if child else send()
