# kubeadm copies every *_proxy variable, with its password, into the control plane's pods and kube-proxy, where
# anyone who can read pods sees it. kubeadm needs no proxy itself, because containerd pulls the images.
for variable in $(env | sed -n 's/^\([A-Za-z0-9_]*_[Pp][Rr][Oo][Xx][Yy]\)=.*/\1/p'); do unset "$variable"; done
