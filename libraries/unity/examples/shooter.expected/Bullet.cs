using UnityEngine;

namespace Shooter
{
    [DisallowMultipleComponent]
    public class Bullet : MonoBehaviour
    {
        private void Start()
        {
            Destroy(gameObject, 3f);
        }

        private void Update()
        {
            transform.Translate(30 * Time.deltaTime * Vector3.forward);
        }

        private void OnCollisionEnter(Collision other)
        {
            if (other.gameObject.TryGetComponent(out Health receiver))
            {
                receiver.Hurt(25);
            }
            Destroy(gameObject);
        }
    }
}
